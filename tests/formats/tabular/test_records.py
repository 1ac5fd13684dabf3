import gzip
import io
import random
from unittest.mock import Mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular import grids
from backnumber.formats.tabular.cells import Record
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.records import read_records
from formats.news_files import open_document, saved, with_sheet, workbook

COLUMNS = Columns({"id": "番号", "text": "本文"}, ["id", "text"])
ROWS = [("id", "text"), ("007", "港の倉庫で火事、けが人なし"), ("8", "市長が辞意を表明")]
EXTENSIONS = [".csv", ".jsonl", ".json", ".parquet", ".xlsx", ".ods", ".csv.gz", ".jsonl.gz"]


def read(path, data):
    return list(read_records(path, data.encode() if isinstance(data, str) else data, COLUMNS))


def get_values(records):
    return [tuple(record.cells.values()) for record in records]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_read_records_any_format_gives_same_cells(extension):
    assert get_values(read(f"a{extension.upper()}", saved(extension, ROWS))) == ROWS[1:]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "euc-jp", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_read_records_any_encoding_and_separator_gives_same_cells(encoding, separator):
    rows = [("三月の記事", ""), ("", ""), ("ＩＤ ", "本文"), ROWS[1], ("", ""), ROWS[2]]
    records = read("a.csv", saved(".csv", rows, encoding, separator))
    assert get_values(records) == ROWS[1:]
    assert [record.row for record in records] == [4, 6]


def test_read_records_cell_over_csv_limit_is_read():
    assert len(read("a.csv", f'id,text\n1,"{"x" * 300_000}"')[0].cells["text"]) == 300_000


def test_read_records_sheet_without_header_is_skipped():
    *records, notes = read(
        "a.xlsx", workbook(a=ROWS[:2], notes=[["memo"]], b=[ROWS[0], (7.0, "x")])
    )
    assert get_values(records) == [ROWS[1], ("7", "x")]
    assert (notes.status, "sheet 'notes'" in notes.reason) == ("skipped", True)


@pytest.mark.parametrize(
    ("path", "bad", "cause"),
    [
        ("a.csv", '2,"open', "quotation mark"),
        ("a.csv", "2,a,b", "more cells"),
        ("a.jsonl", '{"id": 2, "text": "cut', "not valid JSON"),
        ("a.jsonl", '{"id": 2,', "not valid JSON"),
        ("a.jsonl", '{"id": 2}', "no column 'text'"),
        ("a.jsonl", "3", "not a JSON object"),
        pytest.param("a.jsonl", '{"id":' + "[" * 100_000, "nested", id="deep"),
    ],
)
def test_read_records_bad_row_is_rejected_and_rest_is_read(path, bad, cause):
    header, good = ("id,text", '1,"a"') if path == "a.csv" else ("", '{"id": 1, "text": "a"}')
    first, rejected, last = read(path, "\n".join([header, good, bad, good]))
    assert (first.row, rejected.row, last.row) == (2, 3, 4)
    assert cause in rejected.reason


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.jsonl", "", "empty"),
        ("a.csv", "id,words\n1,a", "column 'text'"),
        ("a.csv", "id,text,Text\n1,a,b", "two columns"),
        ("a.jsonl", '{"id": 1}\n{"id": 2}', "column 'text'"),
        ("a.json", '[\n{"id": 1, "text": "a"},\n{"id"', "line 3"),
        ("a.parquet", "PAR1", "damaged"),
        ("a.xlsx", b"PK\x03\x04", "damaged"),
        ("a.csv.gz", gzip.compress(b"id,text\n")[:-6], "cut short"),
        ("a.doc", "", "ending"),
    ],
)
def test_read_records_invalid_file_is_rejected_once(path, data, cause):
    (rejected,) = read(path, data)
    assert rejected.row is None
    assert cause in rejected.reason


@pytest.mark.parametrize("extension", [".csv.gz", ".xlsx"])
def test_read_records_oversized_archive_is_rejected(extension, monkeypatch):
    monkeypatch.setattr(grids, "MAX_UNCOMPRESSED_BYTES", 20)
    assert "unpacks to more" in read(f"a{extension}", saved(extension, ROWS))[0].reason


def test_read_records_oversized_sheet_is_rejected():
    stray = workbook(a=[*ROWS, *[[]] * 5000, {"XFD": "stray"}])
    assert "stray cells" in read("a.xlsx", stray)[0].reason


def test_read_records_oversized_repeated_cell_is_rejected():
    repeated = open_document(
        '<table:table-row table:number-rows-repeated="9000"><table:table-cell '
        'table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>'
        "</table:table-row>"
    )
    assert "stray cells" in read("a.ods", repeated)[0].reason


def test_read_records_json_keeps_digits_and_replaces_surrogates():
    text = '{"data": [{"id": 12345678901234567890123, "text": ["a\\ud800", 7.0, null]}]}'
    assert get_values(read("a.json", text)) == [("12345678901234567890123", "a\ufffd\n7")]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_read_records_corrupt_file_never_raises(extension):
    rng, original = random.Random(1), saved(extension, ROWS)
    for _ in range(60):
        data = bytearray(original)
        data[rng.randrange(len(data))] = rng.randrange(256)
        for result in read(f"a{extension}", bytes(data[: rng.choice([None, None, -9])])):
            assert isinstance(result, Record | RejectedRecord)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text('a火,;"\t\n\u2028{[\\ ', max_size=8), min_size=1, max_size=5),
    st.sampled_from([".csv", ".jsonl", ".json", ".parquet"]),
    st.sampled_from(",;\t|"),
)
def test_read_records_written_rows_round_trip(texts, extension, separator):
    rows = [(str(number), f"x{text}x") for number, text in enumerate(texts)]
    assert (
        get_values(read(f"a{extension}", saved(extension, [ROWS[0], *rows], separator=separator)))
        == rows
    )


def test_read_records_parquet_footer_with_million_columns_is_rejected():
    footer = b"\x49\x1c\x19\xfc\xc0\x84\x3d"  # one row group, then the length of its list
    (rejected,) = read("a.parquet", b"PAR1" + footer + len(footer).to_bytes(4, "little") + b"PAR1")
    assert "Exceeded size limit" in rejected.reason


def test_read_records_parquet_oversized_page_is_not_allocated():
    data = saved(".parquet", ROWS)
    assert data[8:9] == b"\x15"  # the field of the first page's packed size
    huge = b"\x80\x80\x80\x80\x08"
    corrupt = data[:9] + huge + data[10:30] + data[34:]
    before = pa.default_memory_pool().total_bytes_allocated()
    (rejected,) = read("a.parquet", corrupt)
    assert f"than expected ({1 << 30})" in rejected.reason
    assert pa.default_memory_pool().total_bytes_allocated() - before < 1 << 20


def test_read_records_workbook_without_table_names_first_nonempty_sheet():
    (rejected,) = read("a.xlsx", workbook(blank=[], news=[("id", "words"), ("1", "a")]))
    assert rejected.reason.startswith("in sheet 'news', no header names the column 'text'")


@pytest.mark.parametrize(
    "cells",
    [b'<c r="%b1"><v>1</v></c>' % (b"A" * 200_000), b'<c r="A1"' * 200_000 + b"/>"],
    ids=len,
)
def test_read_records_unbounded_xml_tokens_are_rejected(cells):
    data = with_sheet(workbook(a=ROWS), b"<worksheet><sheetData><row>" + cells)
    (rejected,) = read("a.xlsx", data)
    assert "damaged" in rejected.reason


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [("a.csv", "id,text\n", "1,%s\n"), ("a.jsonl", "", '{"id": 1, "text": ["%s"]}\n')],
)
def test_read_records_streamed_row_in_other_encoding_is_rejected(name, header, line):
    prefix = header + line % ("x" * 1000) * 1100
    data = (prefix + line % "café").encode("cp1252") + (line % "café \ufffd").encode()
    *_, rejected, last = read_records(name, io.BytesIO(data), COLUMNS)
    assert "not in the file's encoding" in rejected.reason
    assert last.cells["text"] == "café \ufffd"


@pytest.mark.parametrize("extension", [".csv", ".jsonl", ".parquet", ".xlsx"])
@pytest.mark.parametrize("error_type", [ValueError, RuntimeError])
def test_read_records_bug_in_column_matching_propagates(extension, error_type):
    columns = Columns({"id": "", "text": ""}, ["id", "text"])
    columns.match_header = Mock(side_effect=error_type)
    with pytest.raises(error_type):
        list(read_records(f"a{extension}", saved(extension, ROWS), columns))


def test_read_records_invalid_declared_separator_is_rejected():
    (rejected,) = read("a.csv", "sep=\r\nid,text\r\n1,a")
    assert "bad delimiter" in rejected.reason


def test_read_records_sheet_quoting_empty_sheet_message_is_reported():
    *_, notes = read("a.xlsx", workbook(a=ROWS, notes=[["(it is empty)"]]))
    assert "sheet 'notes'" in notes.reason
