"""Reading and writing tables"""

import sys
import tempfile
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import arff
import bibtexparser
import numpy as np
import pandas as pd
import rispy

from scripts.bench.harness import Growth, Job, Process, Race
from ssac.datasets.tables import Table, column_kinds, read_table, write_table

_ROUND_TRIP = """
import sys
from ssac.datasets.tables import column_kinds, read_table, write_table
table = read_table(sys.argv[1])
X = table.numbers([j for j, kind in enumerate(column_kinds(table)) if kind == "numeric"])
write_table(table.with_columns({"score": X[:, 0]}), sys.argv[2])
"""
_PANDAS_ROUND_TRIP = """
import sys
import pandas as pd
frame = pd.read_csv(sys.argv[1])
X = frame.select_dtypes("number").to_numpy(float)
frame.assign(score=X[:, 0]).to_csv(sys.argv[2], index=False)
"""


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def _saved(columns: dict[str, np.ndarray], name: str) -> Path:
    path = Path(_folder().name) / name
    write_table(Table.of(columns), path)
    return path


def _numbers(n_rows: int, n_columns: int, extension: str = "csv") -> Path:
    """Measurements with four decimals and 1% gaps, and a label."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_columns, n_rows)).round(4)
    values[rng.random(values.shape) < 0.01] = np.nan
    columns = {f"x{j}": column for j, column in enumerate(values)}
    return _saved(columns | {"label": rng.choice(["a", "b"], n_rows)}, f"numbers.{extension}")


def _abstracts(n_rows: int) -> Path:
    rng = np.random.default_rng(0)
    words = [f"word{j}{',' * (j % 10 == 0)}" for j in range(5000)]
    sentences = np.array([" ".join(rng.choice(words, 15)) for _ in range(2000)], dtype=object)
    abstracts = np.array([". ".join(row) for row in rng.choice(sentences, (n_rows, 10))], dtype=object)
    columns = {"year": rng.integers(1990, 2020, n_rows), "title": rng.choice(sentences, n_rows)}
    return _saved(columns | {"abstract": abstracts}, "abstracts.csv")


_RECORDS = {
    "ris": "TY  - JOUR\nTI  - {title}\n{authors}PY  - 2020\nDO  - 10.1000/{n}\nAB  - {abstract}\nER  - \n\n",
    "nbib": "PMID- {n}\nTI  - {title}\n{authors}DP  - 2020 Mar\nJT  - A journal\nAB  - {wrapped}\n\n",
    "bib": "@article{{k{n},\ntitle={{{title}}},\nauthor={{A and B}},\nyear={{2020}},\nabstract={{{abstract}}}}}\n\n",
}


def _export(n_records: int, extension: str) -> Path:
    """Each record has an abstract of 150 words."""
    rng = np.random.default_rng(0)
    sentences = [" ".join(f"word{j}" for j in row) for row in rng.integers(5000, size=(2000, 15))]
    authors = "".join(f"AU  - Author{j}, A\n" for j in range(5))
    with (path := Path(_folder().name) / f"export{n_records}.{extension}").open("w") as out:
        for n, row in enumerate(rng.integers(2000, size=(n_records, 11)).tolist()):
            title, *text = (sentences[j] for j in row)
            abstract, wrapped = ". ".join(text), ".\n      ".join(text)
            out.write(_RECORDS[extension].format(n=n, title=title, authors=authors, abstract=abstract, wrapped=wrapped))
    return path


def _export_readers(n_records: int, extension: str) -> dict[str, Job]:
    path = _export(n_records, extension)
    if extension == "ris":
        return {"ssac": partial(read_table, path), "rispy": lambda: pd.DataFrame(rispy.load(path))}
    return {
        "ssac": partial(read_table, path),
        "bibtexparser": lambda: pd.DataFrame(dict(e.items()) for e in bibtexparser.parse_file(str(path)).entries),
    }


def _export_reader(extension: str, scale: int) -> Job:
    return partial(read_table, _export(10_000 * scale, extension))


def _processes(path: Path) -> dict[str, Job]:
    scripts = {"ssac": _ROUND_TRIP, "pandas": _PANDAS_ROUND_TRIP}
    out = path.with_name("out.csv")
    return {name: Process([sys.executable, "-c", script, path, out]) for name, script in scripts.items()}


def _matrix(path: Path) -> object:
    table = read_table(path)
    return table.numbers([j for j, kind in enumerate(column_kinds(table)) if kind == "numeric"])


def _readers(n_rows: int, n_columns: int, extension: str, engine: str = "openpyxl") -> dict[str, Job]:
    path = _numbers(n_rows, n_columns, extension)
    if extension == "arff":
        peer = {"liac-arff": lambda: np.array([row[:-1] for row in arff.loads(path.read_text())["data"]], float)}
    else:
        read = {"csv": pd.read_csv, "xlsx": partial(pd.read_excel, engine=engine), "parquet": pd.read_parquet}[
            extension
        ]
        name = f"pandas with {engine}" if extension == "xlsx" else "pandas"
        peer = {name: lambda: read(path).select_dtypes("number").to_numpy(float)}
    return {"ssac": partial(_matrix, path), **peer}


def races() -> list[Race]:
    whole, read = "read CSV, make the matrix, write CSV (process)", "read, find kinds, make the matrix"
    calamine = Race(read, "xlsx, 2,000 x 50", partial(_readers, 2000, 50, "xlsx", "calamine"))
    return [
        Race(whole, "1,000,000 x 50 numbers", lambda: _processes(_numbers(1_000_000, 50))),
        Race(whole, "100,000 x 50 numbers", lambda: _processes(_numbers(100_000, 50))),
        Race(whole, "100 x 20,000 numbers", lambda: _processes(_numbers(100, 20_000))),
        Race(whole, "100,000 abstracts", lambda: _processes(_abstracts(100_000))),
        Race(read, "CSV, 100,000 x 50", partial(_readers, 100_000, 50, "csv")),
        Race(read, "Parquet, 100,000 x 50", partial(_readers, 100_000, 50, "parquet")),
        Race(read, "ARFF, 20,000 x 50", partial(_readers, 20_000, 50, "arff")),
        Race(read, "xlsx, 2,000 x 50", partial(_readers, 2000, 50, "xlsx")),
        *([calamine] if find_spec("python_calamine") else []),
        Race("read an export into a table", "RIS, 100,000 records", partial(_export_readers, 100_000, "ris")),
        Race("read an export into a table", "BibTeX, 20,000 records", partial(_export_readers, 20_000, "bib")),
    ]


def growths() -> list[Growth]:
    formats = {"RIS": "ris", "PubMed": "nbib", "BibTeX": "bib"}
    return [
        Growth("read an export", f"{name}, 10,000 to 100,000 records", partial(_export_reader, extension))
        for name, extension in formats.items()
    ]
