import os

import pytest

from ssac.datasets.tables import column_kinds, folder, read_table


@pytest.fixture
def texts(tmp_path):
    def save(files):
        for name, content in files.items():
            (path := tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "texts"

    return save


def test_sub_folders_are_labels(texts, cells_of):
    files = {"ham/10.txt": "ten\r\n", "ham/2.txt": "\ufefftwo", "spam/old/a": "é", "top.md": "", "Unlabeled/b.txt": "b"}
    path = texts(files | {".git/config": "hidden", "ham/.DS_Store": "hidden"})
    assert cells_of(path) == {
        "file": ["ham/2.txt", "ham/10.txt", "spam/old/a", "top.md", "Unlabeled/b.txt"],
        "text": ["two", "ten\r\n", "é", "", "b"],
        "label": ["ham", "ham", "spam", "", ""],
    }
    (guess,) = read_table(path).guesses
    assert "at the top or in Unlabeled have none" in guess.taken


def test_a_flat_folder_has_an_empty_label(texts):
    table = read_table(texts({"a.txt": "one", "b.txt": "two"}))
    assert (column_kinds(table), table.guesses) == (["identifier", "text", "empty"], ())


@pytest.mark.skipif(os.name != "posix", reason="makes links and a pipe")
def test_what_is_no_row_is_named(texts):
    others = {"b.png": b"\x89PNG\r\n", "c.pdf": "%PDF-1.4", "d.txt": "é".encode("cp1252"), "out.csv": "a,b\n1,2"}
    path = texts({"a.txt": "one", **others})
    (path / "loop").symlink_to(path)
    (path / "self").symlink_to("self")
    os.mkfifo(path / "pipe")
    table = read_table(path)
    assert table.text(0).tolist() == ["a.txt"]
    assert all(name in str(table.guesses) for name in [*others, "loop", "self", "pipe", "--encoding"])
    assert read_table(path, encoding="cp1252").text(1).tolist() == ["one", "é"]


def test_limits_and_an_empty_folder(texts, refusal, monkeypatch):
    assert "no text files" in refusal(texts({"a.csv": "a,b"}))
    path = texts({"a.txt": "x" * 20_000})
    assert "not an encoding" in refusal(path, encoding="utf-9")
    monkeypatch.setattr(folder, "MAX_FILE_BYTES", 19_999)
    assert "'a.txt': it is larger than the limit" in refusal(path)
    monkeypatch.setattr(folder, "MAX_FILES", 1)
    assert "limit of 1 files" in refusal(path)
