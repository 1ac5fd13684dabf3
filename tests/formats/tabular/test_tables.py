import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.errors import InputError
from backnumber.formats.tabular.tables import Row, read_table


def read(data):
    return list(read_table("list.csv", data, {"path": ["file name"], "date": []}, ["path", "date"]))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("path,date\na.jpg,1921", 2),
        ("path,date\na.jpg\0,1921\n", 2),
        ("sep=;\r\n Date ; PATH \r\n1921;a.jpg\r\n;\r\n", 3),
        ("Scans, box 3\n\nFile_Name\tDate (ISO)\tnote\n\na.jpg\t1921\n", 5),
        ('path, date\r"a.jpg", "1921"\rpath,date\r# checked\r', 2),
    ],
)
def test_read_table_any_dialect_gives_same_rows(text, line):
    assert read(text.encode()) == [Row(line, {"path": "a.jpg", "date": "1921"})]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(
            (encoding, "Zürich 新聞.jpg")
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")
        ),
        ("cp1252", "Zürcher Blätter.jpg"),
        ("cp1252", "L’Écho du Rhône.jpg"),
        ("cp932", "毎朝新聞の一面.jpg"),
    ],
)
def test_read_table_encoding_is_detected(encoding, name):
    assert read(f"path,date\n{name},1921-03-04\n".encode(encoding))[0].cells["path"] == name


def test_read_table_too_many_cells_marks_row():
    assert "more cells" in read(b"path,date\na.jpg,March 4, 1921\n")[0].problem


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"a.jpg,1921\n", "no header"),
        (b"path,date,date\n", "two columns"),
        (b'path,date,note\na.jpg,1921,"torn\nb.jpg,1922,\n', "line 2: a quotation mark"),
        (b"PK\x03\x04", "save it as CSV"),
        (bytes(range(256)) * 9, "save it as CSV"),
    ],
)
def test_read_table_invalid_table_raises_with_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('ab,;"\t\né', max_size=8), max_size=5), st.sampled_from(",;\t|"))
def test_read_table_csv_writer_output_round_trips(names, separator):
    rows = [(f"x{name}.jpg", "1921") for name in names]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("path", "date"), *rows])
    assert [tuple(row.cells.values()) for row in read(text.getvalue().encode())] == rows
