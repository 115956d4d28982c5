"""`unix_ms_array` on the columns of numpy, pandas, polars and pyarrow."""

import array
import sys

import numpy
import pandas
import polars
import pyarrow
import pytest
import tickmint
from rig.expect import fails
from rig.process import run

LAYOUT = tickmint.Layout.preset("discord")
IDS = [175928847299117063, 7, 2**63 - 1]
TIMES = [1462015105796, 1420070400000, 1420070400000 + 2**41 - 1]


@pytest.mark.parametrize(
    "column",
    [
        IDS,
        array.array("q", IDS),
        memoryview(array.array("q", IDS)),
        numpy.array(IDS),
        numpy.array(IDS, ">i8"),
        numpy.array(IDS, "u8"),
        numpy.repeat(IDS, 2)[::2],
        pandas.Series(IDS),
        pandas.Index(IDS),
        pandas.Series(IDS, dtype="Int64"),
        pandas.Series(IDS, dtype="int64[pyarrow]"),
        pandas.Series(IDS, dtype=object),
        polars.Series(IDS),
        polars.Series(IDS, dtype=polars.UInt64),
        pyarrow.array([0, *IDS])[1:],
        pyarrow.chunked_array([IDS[:1], IDS[1:]]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_columns_of_integers_give_their_times(column):
    assert list(LAYOUT.unix_ms_array(column)) == TIMES
    assert list(LAYOUT.unix_ms_array(column[:0])) == []


@pytest.mark.parametrize(
    "make",
    [list, numpy.array, pandas.Series, polars.Series, pyarrow.array],
    ids=lambda make: make.__module__,
)
@pytest.mark.parametrize("values", [[7.0], [7, None], ["7"], [[7]]], ids=str)
def test_floats_missing_values_and_text_are_refused(make, values):
    with fails("invalid_argument", kind=TypeError):
        LAYOUT.unix_ms_array(make(values))


def test_what_only_looks_like_a_column_of_ids_is_refused():
    for wrong in (
        b"12345678",
        memoryview(b"12345678"),
        None,
        7,
        array.array("d", [7]),
        numpy.array([True]),
        numpy.array([7], "datetime64[ms]"),
        numpy.array([2**63], "u8"),
        numpy.ma.array([7, 8], mask=[0, 1]),
        pandas.Series([7, None], dtype="Int64"),
        pandas.DataFrame({"id": IDS}),
    ):
        with fails("invalid_argument", kind=TypeError):
            LAYOUT.unix_ms_array(wrong)


def test_polars_and_pyarrow_need_no_numpy():
    code = f"""import sys; sys.modules["numpy"] = None
import polars, pyarrow, tickmint
for make in polars.Series, pyarrow.array:
    assert list(tickmint.Layout.preset("discord").unix_ms_array(make({IDS}))) == {TIMES}"""
    run(sys.executable, "-c", code)
