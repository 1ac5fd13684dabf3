import datetime
import io

import pyarrow as pa
import pytest

from backnumber.align.readers.corrections import read_correction_table
from backnumber.align.readers.records import Correction
from backnumber.formats.tabular.exports import WRITERS
from formats.news_files import read


@pytest.mark.parametrize(
    ("cells", "confirmed"), [(",Confirmed,YES,○,１,true", True), ("rejected,No,×,0,却下", False)]
)
def test_read_correction_table_verdict_spellings_are_accepted(cells, confirmed):
    for cell in cells.split(","):
        assert read(read_correction_table, f"story_id,article_id,verdict\ns,a,{cell}") == [
            Correction("s", "a", confirmed, row=2)
        ]


@pytest.mark.parametrize(
    ("row", "cause"), [("s,a,maybe", "no verdict"), ("s,,no", "article_id"), (",a,yes", "story_id")]
)
def test_read_correction_table_ambiguous_row_is_rejected(row, cause):
    assert cause in read(read_correction_table, f"story_id,article_id,verdict\n{row}")[0].reason


@pytest.mark.parametrize("kind", WRITERS)
def test_read_correction_table_exported_links_round_trip(kind):
    day = datetime.date(1998, 3, 4)
    links = pa.table(
        {
            "date": [day, day],
            "story_id": ["-1", "007"],
            "article_date": [day, None],
            "article_id": ["a", None],
            "confidence": [0.9, 0.1],
        }
    )
    WRITERS[kind](links.schema, [links], sink := io.BytesIO())
    assert [
        verdict[:5] for verdict in read(read_correction_table, sink.getvalue(), f"links.{kind}")
    ] == [
        ("-1", "a", True, day, day),
        ("007", None, True, day, None),
    ]


def test_read_correction_table_real_data_is_read_completely(real_data_directory):
    data = (real_data_directory / "align/wikinews/links.csv").read_bytes()
    assert list(map(type, read(read_correction_table, data))) == [Correction] * 3457
