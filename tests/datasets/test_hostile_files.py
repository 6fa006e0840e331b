"""Damaged and absurd files: each gives a table or one clear line, in little memory."""

import gzip
import io
import json
import lzma
import random
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table, write_table

SAMPLE = 'id,x,kind,note\n1,2.5,a,"one, two"\n2,,b,"say ""hi"""\n3,-1e3,a,é\n4,7,?,z\n'
SPARSE = "@relation r\n@attribute a numeric\n@attribute 'b c' {x,y}\n@data\n{0 2,1 y}\n{}\n{1 ?}\n"
PIECES = [
    *(bytes([c]) for c in b"\"',;\t\n\r {}%?\\\0\xff-.e@|#[]:"),
    b"9" * 30,
    b"1e999",
    b"\xef\xbb\xbf",
    b"NA",
    b"\n\n",
]
OUTPUTS = ["csv", "arff", "parquet", "ris", "tsv", "xlsx", "jsonl", "json"]
CAPPED = """
import resource, sys
import openpyxl, pandas, pyarrow.parquet
from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sys.argv[1:]:
    try:
        print(read_table(path).n_rows, "rows")
    except SsacError as error:
        print(error)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), data[rng.randrange(start + 1) : start]])
        data[start : start + rng.choice([0, 1, len(piece), 8])] = piece
    return bytes(data)


def with_sheet(workbook, edit):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    return out.getvalue()


@pytest.fixture
def sample(saved, tmp_path):
    def in_format(extension):
        write_table(read_table(saved(SAMPLE)), tmp_path / f"sample.{extension}")
        return (tmp_path / f"sample.{extension}").read_bytes()

    return in_format


@pytest.mark.parametrize("extension", [*OUTPUTS, "sparse.arff", "txt", "csv.gz", "csv.xz", "csv.zip"])
def test_fuzzed_files(extension, sample, saved, meaning, tmp_path):
    original, rng = SPARSE.encode() if extension == "sparse.arff" else sample(extension), random.Random(extension)
    n_refused = 0
    for i in range(120):
        inside = extension == "xlsx" and i % 4
        data = with_sheet(original, lambda xml: mutated(xml, rng)) if inside else mutated(original, rng)
        path, out = saved(data, f"fuzzed.{extension}"), tmp_path / f"out.{OUTPUTS[i % len(OUTPUTS)]}"
        try:
            meaning(path)
            table = read_table(path)
            write_table(table, out)
            out = tmp_path / f"edited.{extension}"
            write_table(table.with_columns({"added": np.arange(table.n_rows)}), out)
        except SsacError as error:
            assert str(error).startswith((str(path), str(out))) and "\n" not in str(error), data
            n_refused += 1
    assert n_refused


@pytest.mark.parametrize("extension", ["npy", "jsonl"])
def test_fuzzed_vectors(extension, saved, tmp_path):
    np.save(matrix := io.BytesIO(), np.eye(3) / 2)
    original = matrix.getvalue() if extension == "npy" else b'{"a": {"b": [1, {}]}, "v": [0.5, -1e3, 2]}\n' * 3
    rng, outcomes = random.Random(extension), set()
    for _ in range(400):
        path = saved(mutated(original, rng), f"fuzzed.{extension}")
        try:
            table = read_table(path)
            write_table(table.with_columns({"added": np.arange(table.n_rows)}), tmp_path / "out.json")
            assert len(json.loads((tmp_path / "out.json").read_bytes())) == table.n_rows
            outcomes.add(table.vectors(min(1, len(table.columns) - 1)).shape)
        except SsacError as error:
            assert str(error).startswith(str(tmp_path)) and "\n" not in str(error)
            outcomes.add("refused")
    assert {(3, 3), "refused"} <= outcomes


def test_parquet_with_any_one_byte_zeroed_never_aborts(saved):
    out = io.BytesIO()
    pq.write_table(pa.table({"a": [1, None]}), out, store_schema=False)
    data, outcomes = out.getvalue(), set()
    for place in range(len(data)):
        try:
            outcomes.add(read_table(saved(data[:place] + b"\0" + data[place + 1 :], "a.parquet")).n_rows)
        except SsacError:
            outcomes.add("refused")
    assert {2, "refused"} <= outcomes


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_bombs_are_refused_in_little_memory(sample, saved, tmp_path):
    workbook, end = sample("xlsx"), b"</sheetData>"

    def sheet(rows):
        return with_sheet(workbook, lambda xml: xml.replace(end, rows + end))

    def parquet(column, repeats):
        out = io.BytesIO()
        with pq.ParquetWriter(out, pa.schema({"a": column.type}), compression="zstd", store_schema=False) as writer:
            for _ in range(repeats):
                writer.write_table(pa.table({"a": column}))
        return out.getvalue()

    one_long_text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 500_000])
    entities = b"".join(b'<!ENTITY e%d "%s">' % (i + 1, b"&e%d;" % i * 10) for i in range(10))
    doctype = b'<!DOCTYPE w [<!ENTITY e0 "ha">' + entities + b"]><worksheet"
    far_cell = b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>'
    long_text = b'<row r="9"><c t="str"><v>%s</v></c></row>' % (b"x" * 30_000)
    tall = long_text + b'<row r="100000"><c><v>1</v></c></row>'
    attributes = "".join(f"@attribute a{j} {{x,y}}\n" for j in range(10_000))
    names = ",".join(f"c{j}" for j in range(10_000))
    bombs = {
        "a.csv.gz": (gzip.compress(b"0,0\n" * 2**20) * 2500, "200 times"),
        "a.csv.xz": (lzma.compress(b"0,0\n" * 2**20, preset=0) * 2500, "200 times"),
        "wide.csv": (b"a" + b"," * 20_000_000, "columns are more than the limit"),
        "tall.csv": (b"a,b\n1,2" + b"\n" * 21_000_000, "rows are more than the limit"),
        "blank.csv": (f"{names}\n{names.replace('c', 'd')}" + "\n" * 100_000, "1 rows"),
        "padded.xlsx": (sheet(b" " * 40_000_000), "200 times"),
        "row.xlsx": (sheet(b'<row r="99999999999"><c><v>1</v></c></row>'), "a sheet may have"),
        "corner.xlsx": (sheet(b"".join(far_cell % (r, r) for r in range(9, 5000))), "a sheet may have"),
        "merged.xlsx": (
            with_sheet(sheet(tall), lambda xml: xml.replace(end, end + b'<mergeCell ref="A9:A1000000"/>')),
            "the limit",
        ),
        "laughs.xlsx": (
            with_sheet(workbook, lambda xml: xml.replace(b"<worksheet", doctype).replace(end, b"&e10;" + end)),
            "damaged",
        ),
        "rows.parquet": (parquet(pa.nulls(5_000_000, pa.int8()), 5), "rows are more than the limit"),
        "text.parquet": (parquet(one_long_text, 1), "the limit"),
        "omitted.arff": (f"@relation r\n{attributes}@data\n" + "{}\n" * 100_000, "cells are more than the limit"),
        "quotes.arff": (SPARSE.split("{0")[0] + "'" + "\\'" * 500_000 + " ,% \n", "does not have the 2 declared"),
        "tags.ris": ("".join(f"TY  - JOUR\nN1  - ssac [{j}]: x\n" for j in range(20_000)), "cells are more than"),
    }
    paths = [saved(content, name) for name, (content, _) in bombs.items()]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True)
    *messages, peak_kilobytes = run.stdout.splitlines()
    for message, (_, expected) in zip(messages, bombs.values(), strict=True):
        assert expected in message
    assert int(peak_kilobytes) < 600_000
