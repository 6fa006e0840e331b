"""Seeded tables through every command and format. The files are read back by other libraries."""

import csv
import gzip
import io
import json
from pathlib import Path

import arff
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rispy

N_ROWS = 40
TITLE = "Clinic survey"
COMMANDS = {
    "label": "label {} --target label",
    "predict": "predict model {}",
    "impute": "impute {}",
    "group": "group {} -k 2",
}
ODD_COLUMNS = {
    "zip": ["01003", "20500"],
    "price": ["3.50", "12.00", "0.125"],
    "region": ["NA", "None", "Süd", "it's"],
    "allele": ["AA", "Aa", "aa"],
    "sign": ["+", "-"],
    "answer": ["Yes", "yes", "No"],
    "formula": ["=1+1", "@home", 'say "hi", then; go'],
    "predicted": ["mine", "theirs"],
    "confidence": ["0.81", "0.4"],
    "p_value": ["0.05", "0.3"],
    "vector": ["[0.50, 1e-3]", "[2.5, -1.0]"],
    "big": ["12345678901234567891", "12345678901234567892"],
}


def make_table(seed):
    rng = np.random.default_rng(seed)
    is_high = np.arange(N_ROWS) % 2 == 1
    columns = {name: [f"{x:.2f}" for x in rng.normal(10 + 5 * is_high)] for name in "xy"}
    columns["label"] = np.where(np.arange(N_ROWS) < 8, np.where(is_high, "high", "low"), "")
    columns |= {name: rng.choice(ODD_COLUMNS[name], N_ROWS) for name in rng.choice(list(ODD_COLUMNS), 6, replace=False)}
    table = pd.DataFrame(columns, dtype=object)
    table.loc[rng.choice(range(8, N_ROWS), 4, replace=False), "x"] = ""
    table = table[rng.permutation(table.columns)]
    table.insert(0, "key", [f"k{row}" for row in range(N_ROWS)])
    return table


def save(table, path, extras):
    """With `extras`, a grid gets a title, an empty row and a footer."""
    rows, extension = [list(table), *table.to_numpy().tolist()], path.name.partition(".")[2]
    if extras:
        blank = [""] * (table.shape[1] - 1)
        rows = [[TITLE], [], *rows[:20], ["", *blank], *rows[20:], ["Source: the clinic", *blank]]
    if extension == "parquet":
        table.where(table != "").to_parquet(path)
    elif extension in ("jsonl", "json"):
        table.where(table != "").to_json(path, orient="records", lines=extension == "jsonl")
    elif extension == "arff":
        data = table.where(table != "", None).to_numpy().tolist()
        path.write_text(
            arff.dumps({"relation": "r", "attributes": [(n, "STRING") for n in table], "data": data}), "utf-8"
        )
    elif extension == "ris":
        notes = ("".join(f"N1  - ssac [{name}]: {cell}\n" for name, cell in row.items()) for _, row in table.iterrows())
        path.write_text("".join(f"TY  - JOUR\n{lines}ER  - \n\n" for lines in notes), "utf-8")
    elif extension == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([cell or None for cell in row])
        for cell in (cell for row in book.active for cell in row if cell.value):
            cell.data_type = "s"
        book.create_sheet("Notes")["A1"] = "=1+2"
        book.save(path)
    else:
        csv.writer(text := io.StringIO(), delimiter="\t" if extension == "tsv" else ",").writerows(rows)
        path.write_bytes((gzip.compress if extension == "csv.gz" else bytes)(text.getvalue().encode()))


def load(path):
    """The rows as text, from the first down."""
    extension = path.name.partition(".")[2]
    if extension == "parquet":
        frame = pd.read_parquet(path).astype(object)
        rows = [list(frame), *frame.where(frame.notna(), None).to_numpy().tolist()]
    elif extension in ("jsonl", "json"):
        text = path.read_text("utf-8")
        records = json.loads(text) if extension == "json" else list(map(json.loads, text.splitlines()))
        rows = [list(records[0]), *(record.values() for record in records)]
    elif extension == "arff":
        content = arff.loads(path.read_text("utf-8"))
        rows = [[name for name, _ in content["attributes"]], *content["data"]]
    elif extension == "ris":
        notes = (record["notes"] for record in rispy.loads(path.read_text("utf-8")))
        records = [{n[6:].partition("]:")[0]: n.partition("]:")[2].strip() for n in own} for own in notes]
        names = list(dict.fromkeys(name for record in records for name in record))
        rows = [names, *([record.get(name) for name in names] for record in records)]
    elif extension == "xlsx":
        book = openpyxl.load_workbook(path)
        assert book["Notes"]["A1"].value == "=1+2"
        assert all(cell.data_type != "f" for row in book.active for cell in row)
        rows = list(book.active.values)
    else:
        text = (gzip.decompress if extension == "csv.gz" else bytes)(path.read_bytes()).decode()
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t" if extension == "tsv" else ","))
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def assert_kept(before, after, may_fill):
    assert len(after) == len(before)
    for old, new in zip(before, after, strict=True):
        is_data = bool(old) and old[0].startswith("k") and old[0] != "key"
        assert len(new) >= len(old)
        for cell, now in zip(old, new, strict=False):
            assert now in (cell, f"{cell} (input)") or (may_fill and is_data and not cell)
        assert is_data or old[:1] == ["key"] or not any(new[len(old) :])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "xlsx", "parquet", "arff", "ris", "jsonl", "json"])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_cell_comes_out_as_it_went_in(ssac, command, extension, seed):
    table = make_table([seed, len(extension), len(command)])
    real, path, out = (Path(f"{name}.{extension}") for name in ("real", "in", "out"))
    has_title = seed > 0 and extension in ("csv", "tsv", "csv.gz", "xlsx")
    save(table, real, has_title)
    real.chmod(0o640)
    path.symlink_to(real)
    if command == "predict":
        ssac(f"label {path} --target label --use x,y -o first.csv --save-model model")
    before, content = load(path), real.read_bytes()

    ssac(COMMANDS[command].format(path), "-o", out)
    assert real.read_bytes() == content
    assert_kept(before[2:] if has_title and extension != "xlsx" else before, load(out), command == "impute")

    ssac(COMMANDS[command].format(path), "-o", path, "--force")
    assert_kept(before, after := load(path), command == "impute")
    assert after != before
    assert (path.readlink(), real.stat().st_mode & 0o777) == (real, 0o640)

    ssac(COMMANDS[command].format(path), "-o", path, "--force")
    assert load(path) == after


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_cluster_never_replaces_its_input(ssac, extension):
    save(make_table(0), path := Path(f"in.{extension}"), extras=False)
    Path(link := f"link.{extension}").symlink_to(path)
    assert "would be lost" in ssac.refuses(f"cluster {path} -o {link} --force")


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nSurvey;;\r\n\r\na;b;c\r\n1,50;x;7\r\n\r\n\r\n2,25;y;8\r\n;;\r\n3,00;x;7\r\n\r\n;;\r\n",
        "\ufeff# one\n# two\n,a,,b,,\n,1,,x,,\n,2,,y,,\n,4,,x,,",
        'a,b\r1,"x\ry"\r\r2,y\r4,y\r',
    ],
)
def test_writing_over_a_file_with_no_gap_changes_no_byte(ssac, text):
    Path("in.csv").write_bytes(text.encode())
    ssac("impute in.csv -o in.csv --force")
    assert Path("in.csv").read_bytes() == text.encode()


def test_a_file_with_no_header_gets_none(ssac):
    Path("in.csv").write_text("1,2\n2,4\n3,\n5,10\n")
    ssac("impute in.csv --no-header -o in.csv --force")
    assert [line.split(",")[0] for line in Path("in.csv").read_text().splitlines()] == ["1", "2", "3", "5"]
