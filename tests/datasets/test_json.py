import gzip
import json

import numpy as np
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.tables import column_kinds, read_table, write_table

RECORDS = [
    '{"id": 12345678901234567890123, "x": 1.50, "word": "caf\\u00e9", "meta": {"n": 1E2, "tags": ["a", {"b": []}]}}',
    '{"word":"日本語 \\ud83d","x":null,"id":2,"meta":null}',
    '{ "id": 3, "ok": true, "x": -0.0, "meta": {} }',
]
LINES = "\r\n\r\n".join(RECORDS)
ARRAY = "[\n  " + ",\n  ".join(RECORDS) + "\n]\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", LINES), ("a.ndjson.gz", gzip.compress(LINES.encode())), ("a.json", ARRAY), ("a.txt", LINES)],
)
def test_a_key_is_a_column(saved, cells_of, name, content):
    assert cells_of(saved(content, name)) == {
        "id": ["12345678901234567890123", "2", "3"],
        "x": ["1.50", "", "-0.0"],
        "word": ["café", "日本語 \ufffd", ""],
        "meta.n": ["1E2", "", ""],
        "meta.tags": ['["a", {"b": []}]', "", ""],
        "ok": ["", "", "true"],
    }


@pytest.mark.parametrize(("name", "content"), [("a.jsonl", LINES), ("a.json", ARRAY), ("a.jsonl", "\ufeff" + LINES)])
def test_a_column_that_comes_and_goes_changes_no_byte(saved, name, content):
    path = saved(content, name)
    write_table(read_table(path).with_columns({"added": [0.5, None, 2]}), path)
    assert '"meta":null,"added":null}' in path.read_text("utf-8")
    table = read_table(path)
    write_table(table.without([table.find("added")]), path)
    assert path.read_bytes() == content.encode()


def test_fills_take_their_columns_type_and_place(saved, tmp_path):
    table = read_table(saved(LINES, "a.jsonl"))
    fills = {"x": ([1], ["2.50"]), "word": ([2], ["7"]), "meta.n": ([1, 2], [4, 5]), "ok": ([0], ["false"])}
    write_table(table.filled({table.find(name): fill for name, fill in fills.items()}), out := tmp_path / "out.jsonl")
    assert out.read_text("utf-8").split("\n\n") == [
        RECORDS[0][:-1] + ', "ok": false}',
        '{"word":"日本語 \\ud83d","x":2.50,"id":2,"meta":{"n": 4}}',
        '{ "id": 3, "ok": true, "x": -0.0, "meta": {"n": 5}, "word": "7" }',
    ]


def test_a_fill_never_replaces_another_value(saved, tmp_path):
    table = read_table(saved('{"a": {"b": 1}}\n{"a": "mine"}\n', "a.jsonl"))
    with pytest.raises(SsacError, match="line 2: 'a' is no object"):
        write_table(table.filled({table.find("a.b"): ([1], [2])}), tmp_path / "out.jsonl")


def test_between_an_array_and_lines(saved, tmp_path):
    records = [{"a": 1, "b": {"c": [1, 2]}}, {"a": "x\n y"}]
    write_table(read_table(saved(json.dumps(records, indent=2), "a.json")), lines := tmp_path / "out.jsonl")
    assert list(map(json.loads, lines.read_text().splitlines())) == records
    write_table(read_table(lines), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == records


def test_from_a_text_file(saved, tmp_path):
    table = read_table(saved('zip;price;sum;v;note\n01003;3,50;1.200;[1, 2];"é ""x"""\n20500;;7;[3, 4];5\n'))
    write_table(table, tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text("utf-8").splitlines() == [
        '{"zip": "01003", "price": 3.50, "sum": "1.200", "v": [1, 2], "note": "é \\"x\\""}',
        '{"zip": "20500", "price": null, "sum": "7", "v": [3, 4], "note": "5"}',
    ]


def test_arrays_are_vectors(saved):
    table = read_table(saved('{"v": [0.5, 1e-3]}\n{}\n{"v": [2, null]}\n', "a.jsonl"))
    assert column_kinds(table) == ["vector"]
    np.testing.assert_array_equal(table.vectors(0), [[0.5, 0.001], [np.nan, np.nan], [2, np.nan]])


BAD = {
    "line 3 is not valid JSON": '{"a": 1}\n\n{"a": 2\n{"a": 3}\n',
    "line 2 is not valid JSON (Expecting a key": "{\"a\": 1}\n{'a': 2}\n",
    "line 2 is no JSON record": '{"a": 1}\n[1]\n',
    "line 1 goes on": '{"a": 1},\n{"a": 2}\n',
    "line 2 has the key 'a' twice": '{"a": 1}\n{"a": 1, "a": 2}\n',
    "line 2: its values are nested more than 64": '{"a": 1}\n{"a": ' + "[" * 65 + "]" * 65 + "}",
    "line 1: its values are nested more than 64": '{"a":' * 1_000_000,
    "line 2 is not valid JSON (the file must end": '[{"a": 1},\n{"a": 2}',
    "no list of records": '{"a": {"0": 1, "1": 2}}',
    "but no list": "[[1, 2], [3, 4]]",
    "empty": "[]",
    "different keys are more than the limit": "".join(f'{{"k{row}": 1}}\n' for row in range(8000)),
}


@pytest.mark.parametrize("expected", BAD)
def test_bad_files(saved, refusal, expected):
    assert expected in refusal(saved(BAD[expected], "a.json"))


def test_brackets_in_strings_are_no_nesting(saved, cells_of):
    value = json.dumps(["[" * 100 + '"', *[[1]] * 100])
    assert cells_of(saved(f'{{"a": {value}}}', "a.jsonl")) == {"a": [value]}
