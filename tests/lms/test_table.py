import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mclib.lms.columns import readings_of
from mclib.lms.table import read_number

cells = st.text(alphabet='ab ,;"\n\ré', max_size=6)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    rows=st.lists(st.tuples(st.just("x"), cells, cells), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
)
def test_an_excerpt_equals_writing_only_its_cells(rows, delimiter, quoting, encoding):
    def written(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
        return file.getvalue().encode(encoding)

    data = written([(a, b, "", c) for a, b, c in rows])
    table = next(each.table for each in readings_of(data, "t.csv") if each.table.delimiter == delimiter)
    excerpt = table.excerpt({0, 3}, 2, dict.fromkeys(table.rows[::2], "7,5"))
    assert excerpt == written([(a, "7,5", c) for a, _, c in rows[::2]])


def test_a_short_row_is_padded_and_an_undefined_byte_survives():
    table = readings_of(b"a,b,c\n\n\x81\xe9\rx,y", "t.csv")[0].table
    assert [row.line for row in table.rows] == [1, 3, 4]
    assert table.excerpt({0, 1}, 2, dict.fromkeys(table.rows[1:], "1")) == b"\x81\xe9,,1\nx,y,1\n"


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("10", 10),
        ("1.00E+01", 10),
        ("7,50", 7.5),
        ("100.00000", 100),
        ("1,000.00", 1000),
        ("1.000,00", 1000),
        ("EX", None),
    ],
)
def test_numbers(text, number):
    assert read_number(text) == number
