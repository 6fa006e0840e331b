import sys

from ssac.datasets.tables.arrow_input import arrow_input


def test_arrows_threads_hold_no_python_object_of_a_small_file():
    data = b"a,b\n" + b"1,2\n" * 5000
    before = sys.getrefcount(data)
    reader = arrow_input(data)
    assert sys.getrefcount(data) == before and reader.read() == data
