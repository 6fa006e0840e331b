import io

import numpy as np
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.source import Source
from ssac.datasets.tables import column_kinds, read_table, write_table

MATRIX = np.arange(12).reshape(4, 3)


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "i8", "u1", "?"])
def test_a_matrix_is_a_table(saved, dtype, order):
    table = read_table(saved(npy(matrix := MATRIX.astype(dtype, order=order)), "a.npy"))
    assert (table.names, column_kinds(table)) == (["row", "vector", "label"], ["identifier", "vector", "empty"])
    np.testing.assert_array_equal(table.vectors(1), matrix)


def test_the_vectors_stay_in_their_file(saved, tmp_path):
    table = read_table(path := saved(npy(MATRIX), "a.npy"))
    write_table(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "row,label\n0,\n1,\n2,\n3,\n"
    (tmp_path / "link.csv").symlink_to(path)
    with pytest.raises(SsacError, match="would be lost"):
        write_table(table, tmp_path / "link.csv")


BAD = {
    "pickled objects": npy(np.array([[{}]])),
    "no plain numbers": npy(np.array([["a"]])),
    "shape (3,)": npy(np.ones(3)),
    "shape (0, 3)": npy(np.ones((0, 3))),
    "its size is not": npy(MATRIX)[:-1],
    "rows are more than the limit": npy(MATRIX).replace(b"(4, 3), }         ", b"(4000000000, 3), }"),
    "damaged": npy(MATRIX)[:30],
}


@pytest.mark.parametrize("expected", BAD)
def test_bad_files(saved, refusal, expected):
    assert expected in refusal(saved(BAD[expected], "a.npy"))


def test_vectors_beside_a_table(saved):
    vectors, text = saved(npy(MATRIX), "a.npy"), "name,x\na,1\nb,2\nc,4\nd,9\n"
    source = Source(path := saved(text), vectors=vectors, use=("x",))
    table = source.read()
    np.testing.assert_array_equal(table.vectors(table.find("vector")), MATRIX)
    assert source.left_out(table) == [0]
    write_table(table, path)
    assert path.read_text() == text
    with pytest.raises(SsacError, match=r"4 vectors, but .* has 5 rows"):
        Source(saved(text + "e,3\n"), vectors=vectors).read()
    turned = Source(saved("gene,a,b,c,d\ng1,1,2,3,5\ng2,4,5,6,8\n"), vectors=vectors, transpose=True).read()
    assert turned.names == ["id", "g1", "g2", "vector"]
