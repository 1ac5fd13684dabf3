import gzip

import pytest

from backnumber.engine.ingest.batch_reader import _report_reader_bugs
from backnumber.errors import InternalError
from fuzz import seeds

HEADER = "id,date,headline,body\n"
ROWS = "".join(f"a{index},1998-03-04,Flood {index},The river rose.\n" for index in range(3))
WARC = f"{seeds.WARC}\r\n\r\n".encode()


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("whole.csv", (HEADER + ROWS).encode(), ["used"]),
        ("bad_row.csv", f"{HEADER}{ROWS}b,soon,Fire,x\n".encode(), ["partial", "unreadable"]),
        ("cut.warc", WARC + WARC[:-200], ["partial", "unreadable"]),
        ("cut.warc.gz", gzip.compress(WARC) + gzip.compress(WARC)[:-99], ["partial", "unreadable"]),
    ],
)
def test_inputs_table_partly_read_file_is_not_marked_used(
    run_align_job, tmp_path, name, data, expected
):
    (tmp_path / name).write_bytes(data)
    result = run_align_job(papers=tmp_path / name, out=tmp_path / "store")
    assert result.inputs["status"].to_pylist() == expected
    assert len(result.articles) > 0


def test_report_reader_bugs_unexpected_exception_names_file():
    expected = pytest.raises(InternalError, match=r"(?s)KeyError while reading a\.csv.*Traceback")
    with expected, _report_reader_bugs("a.csv"):
        raise KeyError("id")
