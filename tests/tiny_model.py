"""Builds a text model of a few kilobytes, so that tests need no hub."""

import string

import numpy as np

WIDTH = 32
WORDS = """a the is of and what who where when how why good bad great awful film book food game team goal match score
market price stock bank money cat dog bird fish red green blue"""
CHARACTERS = string.ascii_lowercase + string.digits
VOCABULARY = list(
    dict.fromkeys(
        [
            *("[PAD]", "[UNK]", "[CLS]", "[SEP]"),
            *WORDS.split(),
            *CHARACTERS,
            *string.punctuation,
            *(f"##{character}" for character in CHARACTERS),
        ]
    )
)


def embeddings(seed=0):
    return np.random.default_rng(seed).normal(size=(len(VOCABULARY), WIDTH)).astype(np.float32)


def write_tiny_model(folder, seed=0):
    """A token's vector is its row of `embeddings` plus the mean of its text's rows. Other words are spelt out."""
    from onnx import TensorProto, helper, numpy_helper, save
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    # Published tokenizers come with settings of their own, which ssac must override.
    tokenizer.enable_padding(length=16)
    tokenizer.enable_truncation(16)
    tokenizer.save(str(folder / "tokenizer.json"))

    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["embeddings", "input_ids"], ["rows"]),
            helper.make_node("ReduceMean", ["rows"], ["context"], axes=[1]),
            helper.make_node("Add", ["rows", "context"], ["last_hidden_state"]),
        ],
        "tiny",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("input_ids", "attention_mask")],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [1, "n", WIDTH])],
        [numpy_helper.from_array(embeddings(seed), "embeddings")],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), folder / "model.onnx")
    return folder
