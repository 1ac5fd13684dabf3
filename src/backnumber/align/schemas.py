"""The align job's tables and manifest sections. docs/store.md says what each column means."""

from typing import NotRequired, TypedDict

import pyarrow as pa

from backnumber.engine.ingest.inputs import INPUTS, BatchSummary, InputsSummary
from backnumber.engine.ingest.inventory import ListingSummary
from backnumber.engine.stage import EmptySummary
from backnumber.formats.dates import DateOrder
from backnumber.store import Setting, StageRef


def _string_fields(*names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, pa.string()) for name in names]


_DATE = ("date", pa.date32())
_ORIGIN = [("source", pa.string()), ("row", pa.int64())]
_SIDES = [(side, pa.float64()) for side in ("left", "top", "width", "height")]
_REGION = pa.struct([("page", pa.int64()), *_SIDES, *_string_fields("image", "opening")])

STORIES = pa.schema(
    [
        *_string_fields("id"),
        _DATE,
        *_string_fields("title"),
        ("telops", pa.list_(pa.struct(_string_fields("text", "kind")))),
        ("minutes", pa.int64()),
        *_string_fields("topic", "outlet"),
        ("start", pa.float64()),
        ("end", pa.float64()),
        *_string_fields("timecode", "key_frame", "subtitles"),
        *_ORIGIN,
    ]
)
ARTICLES = pa.schema(
    [
        *_string_fields("id"),
        _DATE,
        *_string_fields("headline", "captions", "lead", "rest", "edition", "outlet", "url"),
        ("regions", pa.list_(_REGION)),
        *_ORIGIN,
    ]
)
CORRECTIONS = pa.schema(
    [
        _DATE,
        *_string_fields("story_id"),
        ("article_date", pa.date32()),
        *_string_fields("article_id"),
        ("confirmed", pa.bool_()),
        *_ORIGIN,
    ]
)
_EVIDENCE = pa.struct(
    [*_string_fields("term", "in_story", "article_term"), ("in_article", pa.list_(pa.string()))]
)
LINKS = pa.schema(
    [
        _DATE,
        *_string_fields("story_id"),
        ("article_date", pa.date32()),
        *_string_fields("article_id"),
        ("confidence", pa.float64()),
        ("terms", pa.list_(pa.string())),
        ("evidence", pa.list_(_EVIDENCE)),
        ("score", pa.float64()),
        ("runner_up_date", pa.date32()),
        *_string_fields("runner_up_id"),
        ("runner_up_confidence", pa.float64()),
        ("candidates", pa.int64()),
        *_string_fields("decided_by"),
    ]
)

TABLES = {"stories": STORIES, "articles": ARTICLES, "links": LINKS, "inputs": INPUTS}


class DatedListingSummary(ListingSummary):
    time_zone: str | None
    date_order: DateOrder | None


# In a dry run, a placeholder may lack any key of the summaries below.
class ReadSummary(BatchSummary):
    days: dict[str, int]  # the row count of each object "day <day>"; "" for undated rows
    # Version 2 of the stage did not record these. The dictionaries are by publisher.
    has_timestamps: NotRequired[bool]
    zones: NotRequired[dict[str, str]]  # the inferred zones that UTC timestamps were read in
    offsets: NotRequired[dict[str, list[list[str | int]]]]  # UTC day, minutes, timestamp count
    utc_days: NotRequired[dict[str, list[str]]]


class DaySummary(InputsSummary):
    rows: int
    sources: list[str]
    minutes: NotRequired[list[int | None]]  # for newscasts: the distinct broadcast times
    article_days: NotRequired[list[str]]  # for corrections


class DatedCorrectionsSummary(InputsSummary):
    article_days: dict[str, list[str]]  # by broadcast day, which also names the objects


class LinksSummary(InputsSummary):
    rows: str  # the reference of the stories that were linked
    stories: int
    linked: int
    articles: int
    article_days: list[str]


class StoreDateOptions(TypedDict, total=False):
    """None means auto. A key is absent if the sources differ and no run has set it."""

    time_zone: str | None
    date_order: DateOrder | None


class PendingSources(TypedDict):
    sources: list[list[str]]  # kind and location


class CorrectionOrder(TypedDict):
    key: str  # a digest of the read results that were ordered
    groups: list[list[str]]  # the fields of each CorrectionGroup, oldest first


# By kind, source and the batch's first path.
LIST_FILES = StageRef[DatedListingSummary]("align.list_files")
READ_FILES = StageRef[ReadSummary]("align.read_files")
# By kind and day, which is "" for undated corrections.
GATHER_DAYS = StageRef[DaySummary]("align.gather_days")
# One entry, with the id ("corrections",).
DATE_CORRECTIONS = StageRef[DatedCorrectionsSummary]("align.date_corrections")
# By broadcast day.
LINK_STORIES = StageRef[LinksSummary]("align.link_stories")
# If a model was fitted to the user's links: one entry, with the id () and the object "model".
ADOPT_MODEL = StageRef[EmptySummary]("align.adopt_model")
# Driver steps without entries.
CHECK_SOURCES = StageRef[None]("align.check_sources")
INFER_TIME_ZONES = StageRef[None]("align.infer_time_zones")
REPLACE_MOVED_SOURCES = StageRef[None]("align.replace_moved_sources")
ORDER_CORRECTIONS = StageRef[None]("align.order_corrections")
CLEAR_PENDING_SOURCES = StageRef[None]("align.clear_pending_sources")

# The fields of LinkOptions.
LINK_OPTIONS = Setting[dict[str, object]]("align.link_options")
DATE_OPTIONS = Setting[StoreDateOptions]("align.date_options")
# The sources that a change of zone is re-dating, so that the next run resumes after a crash.
PENDING_SOURCES = Setting[PendingSources]("align.pending_sources")
CORRECTION_ORDER = Setting[CorrectionOrder]("align.correction_order")
# By kind and source. The other settings have the id ().
SOURCE_COMPARISONS = Setting[str]("align.source_comparisons")
