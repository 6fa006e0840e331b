from itertools import product

import numpy as np
import pandas as pd
import pytest

from ssac.datasets.tables import read_table, write_table

FORMATS = ["csv", "tsv", "arff", "xlsx", "parquet", "ris", "parquet.gz", "xlsx.zip"]
CELLS = {
    "zip": ["01003", "20500", "01003", "20500"],
    "price": ["3.50", "", "-2", "0.125"],
    "region": ["NA", "it's {a}, 5%", "NA", "=1+1"],
    "decision": ["", "", "", ""],
}


@pytest.mark.parametrize(("first", "second"), list(product(FORMATS, FORMATS[:6])))
def test_cells_survive_any_two_formats(first, second, cells_of, tmp_path):
    pd.DataFrame(CELLS).to_csv(tmp_path / "in.csv", index=False)
    write_table(read_table(tmp_path / "in.csv"), tmp_path / f"one.{first}")
    write_table(read_table(tmp_path / f"one.{first}"), tmp_path / f"two.{second}")
    found = cells_of(tmp_path / f"two.{second}")
    assert {name: found[name] for name in CELLS} == CELLS


@pytest.mark.parametrize("extension", FORMATS[:6])
def test_decimal_commas_keep_their_value_in_any_format(extension, saved, meaning, tmp_path):
    table = read_table(saved("x;y\n1,5;a\n2,125;a\n")).with_columns({"p": np.array([0.25, 1.125])})
    write_table(table, tmp_path / f"out.{extension}")
    found = meaning(tmp_path / f"out.{extension}")
    assert (found["x"], found["p"]) == (("numeric", [1.5, 2.125]), ("numeric", [0.25, 1.125]))
