import json
from pathlib import Path

import numpy as np
import pytest

from ssac.datasets.source import Source
from ssac.encoding.target import read_labels


@pytest.fixture
def texts(ssac, abstracts):
    """Ten texts in the sub-folders of their classes, and the others at the top."""
    for row, (text, decision) in enumerate(zip(abstracts["abstract"], abstracts["decision"], strict=True)):
        (path := Path("texts", decision, f"note{row}.txt")).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return Path("texts")


def test_an_output_in_the_folder_is_no_row(ssac, texts):
    ssac("label texts --target label -o texts/out.csv")
    first = ssac.cells("texts/out.csv")
    assert "out.csv" in ssac("label texts --target label -o texts/out.csv --force")
    assert len(first) == 100
    assert ssac.cells("texts/out.csv").equals(first)


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        ("-o texts/note20.txt", "would be lost"),
        ("-o texts/mine.csv", "would be lost"),
        ("-o linked.txt", "would be lost"),
        ("-o texts/new.txt", "would be read"),
        ("-o out.csv --report texts/page.html", "would be read"),
    ],
)
def test_no_output_replaces_or_joins_the_texts(ssac, texts, outputs, expected):
    Path("texts/mine.csv").write_text("a,b\n1,2\n")
    Path("linked.txt").write_text("kept elsewhere")
    Path("texts/link.txt").symlink_to(Path("linked.txt").resolve())
    assert expected in ssac.refuses(f"label texts --target label --force {outputs}")


def test_labels_join_by_path_name_or_stem(ssac):
    for name in ("a.txt", "b.txt", "c.txt", "unlabelled/c.md", "unlabelled/d.txt", "unlabelled/e.txt"):
        Path("texts/unlabelled").mkdir(parents=True, exist_ok=True)
        Path("texts", name).write_text("some words")
    Path("labels.csv").write_text("name,label\na.txt,x\nb,y\nc,x\nd.txt,y\nunlabelled\\e.txt,x\n")
    labels = read_labels(Source(Path("texts")), "label", Path("labels.csv"))
    assert labels.codes.tolist() == [0, 1, -1, -1, 1, 0]
    assert "matched no row: c" in labels.notes[-1]


def test_labels_join_a_matrix_by_row_number(ssac):
    np.save("a.npy", np.eye(5))
    Path("labels.csv").write_text("row,label\n3,y\n0,x\n")
    labels = read_labels(Source(Path("a.npy")), "label", Path("labels.csv"))
    assert (labels.codes.tolist(), labels.holds_whole_file) == ([0, -1, -1, 1, -1], True)


def test_vectors_beside_a_table_are_neither_written_nor_replaced(ssac, measurements):
    measurements.to_csv("in.csv", index=False)
    np.save("a.npy", measurements[list("abcd")].to_numpy())
    command = "label in.csv --target label --vectors a.npy -o out.csv --force"
    assert "would be lost" in ssac.refuses(f"{command} --save-model a.npy")
    assert "vector" in ssac(f"{command} --save-model model")
    ssac("predict model in.csv --vectors a.npy -o new.csv")
    assert "vector" not in [*ssac.cells("out.csv"), *ssac.cells("new.csv")]


@pytest.mark.parametrize("command", ["impute {} -o out.jsonl", "group {} -k 2 -o out.jsonl", "cluster {} -o out.jsonl"])
@pytest.mark.parametrize("extension", ["jsonl", "parquet"])
def test_other_commands_take_a_table_with_vectors(ssac, measurements, command, extension):
    vectors = [None, *(measurements[list("abc")].to_numpy()[1:] + 0.5).round(2).tolist()]
    table = measurements.drop(columns="label").assign(emb=vectors)
    table.loc[5, "a"] = np.nan
    table.to_parquet("in.parquet")
    table.to_json("in.jsonl", orient="records", lines=True)
    assert "emb" in ssac(command.format(f"in.{extension}"))
    if not command.startswith("cluster"):
        assert [json.loads(line)["emb"] for line in Path("out.jsonl").read_text().splitlines()] == vectors
