"""The vectors that a text model gives."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

from ssac.encoding.pretrained import DEFAULT, TextModelUnavailable, open_text_model
from ssac.encoding.pretrained.onnx_backend import OnnxBackend
from tests.tiny_model import VOCABULARY, WIDTH, embeddings, write_tiny_model


@pytest.fixture
def model(tiny_text_model):
    return open_text_model(tiny_text_model)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSAC_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("words", [["cat"], ["what", "is"], ["what", "is", "a", "good", "book"], ["red", "dog"] * 200])
def test_the_three_vectors_are_the_mean_the_first_token_and_the_first_three(model, words):
    read = ["[CLS]", *words[:126], "[SEP]"]
    rows = embeddings()[[VOCABULARY.index(token) for token in read]]
    tokens = rows + rows.mean(axis=0)
    vectors = model.encode([" ".join(words)])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, [[tokens.mean(axis=0), tokens[1], tokens[1:-1][:3].mean(axis=0)]], atol=3e-3)


def test_a_text_without_tokens_has_zeros(model):
    vectors = model.encode(["", " \n", "\u200b", "cat"])
    assert vectors.any(axis=(1, 2)).tolist() == [False, False, False, True]
    assert model.encode([]).shape == (0, 3, WIDTH)


def test_odd_and_huge_texts_are_read(model):
    assert model.encode(["cat \ud800", "cat\0dog", "x" * 10**7, " " * 10**5 + "cat"]).any(axis=(1, 2)).all()


def test_tokens_are_counted_as_they_are_read(model):
    texts = ["", "cat", "a cat?", "a " * 125, "a " * 127, "a " * 5000, "zzzzz " * 40, "cat"]
    assert model.count_tokens(texts).tolist() == [0, 3, 5, 127, 128, 128, 128, 3]


def test_the_unknown_share_leaves_out_special_tokens(model):
    assert model.unknown_share(["a cat", "猫 dog", ""]) == 1 / 4
    assert model.unknown_share([""]) == 0


def test_progress_counts_the_distinct_texts_that_are_new(model):
    model.encode(["0"])
    calls = []
    vectors = model.encode([str(i % 201) for i in range(402)], lambda *call: calls.append(call))
    assert calls == [(0, 200), (128, 200), (200, 200)]
    np.testing.assert_array_equal(vectors[:201], vectors[201:])
    assert len(np.unique(vectors[:, 0], axis=0)) > 150


def test_one_thread_is_used_when_the_user_asks(model, monkeypatch):
    threads, run = set(), OnnxBackend.run
    monkeypatch.setattr(OnnxBackend, "run", lambda *args: threads.add(threading.current_thread()) or run(*args))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    model.encode([str(i) for i in range(300)])
    assert threads == {threading.current_thread()}


def test_a_copy_has_the_same_identity_and_other_weights_are_refused(model, tiny_text_model, tmp_path):
    copy = shutil.copytree(tiny_text_model, tmp_path / "copy")
    assert open_text_model(copy, model.identity).identity == model.identity
    write_tiny_model(copy, seed=1)
    with pytest.raises(TextModelUnavailable, match="not the one that this model was trained with"):
        open_text_model(copy, model.identity)
    assert not np.allclose(open_text_model(copy).encode(["cat"]), model.encode(["cat"]))


def test_a_relative_folder_is_named_so_that_it_opens_from_elsewhere(tiny_text_model, monkeypatch):
    monkeypatch.chdir(tiny_text_model.parent)
    assert Path(open_text_model(tiny_text_model.name).name) == tiny_text_model.resolve()


@pytest.mark.parametrize("filename", ["tokenizer.json", "model.onnx"])
@pytest.mark.parametrize(("damage", "message"), [(Path.unlink, "holds no text model"), (None, "cannot be run")])
def test_a_broken_folder_fails_on_opening_in_one_line(tiny_text_model, tmp_path, capfd, filename, damage, message):
    path = shutil.copytree(tiny_text_model, tmp_path / "copy") / filename
    damage(path) if damage else path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(TextModelUnavailable, match=message) as raised:
        open_text_model(path.parent)
    assert "\n" not in str(raised.value)
    assert capfd.readouterr() == ("", "")


def test_a_missing_folder_is_not_sought_on_the_hub(tmp_path):
    with pytest.raises(TextModelUnavailable, match="is not a folder"):
        open_text_model(str(tmp_path / "missing"))


def test_without_onnx_runtime_the_message_names_it(monkeypatch):
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [])
    with pytest.raises(TextModelUnavailable, match="pip install onnxruntime"):
        open_text_model(DEFAULT)


def test_the_real_model_agrees_with_sentence_transformers(real_text_model):
    # The start of the vector from sentence-transformers 6.3 and its unquantised all-MiniLM-L6-v2.
    reference = [82, 36, -4, -5, 26, -57, 12, 5, 35, -22, -8, -109, 23, -29, -44, -120]
    vector = real_text_model.encode(["What is the capital of France?"])[0, 0]
    np.testing.assert_allclose(1000 * vector[:16] / np.linalg.norm(vector), reference, atol=20)


def test_a_real_vector_depends_on_its_text_alone(real_text_model, tmp_path, monkeypatch):
    texts = [f"Sentence {i} is about {'very ' * i}little." for i in range(12)]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    together = real_text_model.encode(texts)
    monkeypatch.setenv("SSAC_CACHE", str(tmp_path / "another"))
    np.testing.assert_array_equal(together, [real_text_model.encode([text])[0] for text in texts])
