"""The overview job's tables, stages and saved settings. docs/store.md describes the columns."""

from typing import Any, TypedDict

import pyarrow as pa

from backnumber.engine.ingest.inputs import INPUTS, BatchSummary, InputsSummary
from backnumber.engine.ingest.inventory import ListingSummary
from backnumber.engine.stage import EmptySummary
from backnumber.overview.settings import Method
from backnumber.store import Setting, StageRef

_TEXT, _COUNT = pa.string(), pa.int64()

# No row numbers: a line added to a file would change every source and article after it.
SOURCES = pa.schema(
    {
        "id": _TEXT,
        "title": _TEXT,
        "url": _TEXT,
        "text": _TEXT,
        "path": _TEXT,
        "date": _TEXT,
        "event": _TEXT,
        "continued": _TEXT,
        "place": _TEXT,
    }
)
SUBJECTS = pa.schema(
    {
        "subject": _TEXT,
        "status": _TEXT,
        "reason": _TEXT,
        "words": _COUNT,
        "sources": _COUNT,
        "empty_sections": pa.list_(_TEXT),
        "solver_status": _TEXT,
        "gap": pa.float64(),
        "model": _TEXT,
    }
)
EXCERPTS = pa.schema(
    {
        "subject": _TEXT,
        "section": _TEXT,
        "position": _COUNT,
        "text": _TEXT,
        "source_id": _TEXT,
        "start": _COUNT,
        "end": _COUNT,
        "reference": _COUNT,
        "source_title": _TEXT,
        "url": _TEXT,
        "path": _TEXT,
        "date": _TEXT,
        "place": _TEXT,
        "model": _TEXT,
    }
)

TABLES = {"subjects": SUBJECTS, "excerpts": EXCERPTS, "sources": SOURCES, "inputs": INPUTS}

# For each section: its heading, other headings, keywords and usual word count.
type EncodedTemplate = list[list[Any]]


class DocumentsSummary(BatchSummary, total=False):
    # For each block: its object's name, its own name, and its counts of records and characters.
    blocks: list[list[Any]]


# A dry run's placeholder can have an empty summary. LEARN_TEMPLATE sets the first three keys.
ModelSummary = TypedDict(
    "ModelSummary",
    {"template": EncodedTemplate, "method": Method, "examples": int, "with sources": int},
    total=False,
)


class OmissionsSummary(TypedDict, total=False):
    example_count: int
    file_count: int
    # For the files with the most omissions: the path, the omitted count and the total count.
    largest: list[list[str | int]]


class WebSummary(TypedDict, total=False):
    queries: list[str]
    failed: int  # the number of pages that could not be fetched or read


class ArticleSummary(TypedDict):
    status: str
    reason: str
    words: int
    sources: int
    empty_sections: list[str]
    solver_status: str | None
    gap: float | None
    is_dossier: bool
    sections: list[str]


class Training(TypedDict):
    examples: str
    sources: str | None
    method: Method
    sections: int | None


class SavedTemplate(TypedDict):
    template: EncodedTemplate


class SubjectList(TypedDict):
    subjects: list[list[str]]  # for each, its name and then its other names
    words: int
    method: Method | None
    searxng: str | None
    template: EncodedTemplate | None
    turn: int  # highest for the model's most recently written lists


# By kind, source and first path. A store's documents have a month in place of the path.
LIST_FILES = StageRef[ListingSummary]("overview.list_files")
READ_DOCUMENTS = StageRef[DocumentsSummary]("overview.read_documents")
# By location and first block.
BUILD_INDEX = StageRef[EmptySummary]("overview.build_index")
# By model. Samples are also by the index of their first example.
LEARN_TEMPLATE = StageRef[ModelSummary]("overview.learn_template")
EXTRACT_SAMPLES = StageRef[ModelSummary]("overview.extract_samples")
TRAIN_RANKER = StageRef[ModelSummary]("overview.train_ranker")
LIST_OMISSIONS = StageRef[OmissionsSummary]("overview.list_omissions")
# One partition, "examples".
REPORT_EXAMPLES = StageRef[InputsSummary]("overview.report_examples")
# By model and the digest of a template's headings.
LEARN_TOPICS = StageRef[EmptySummary]("overview.learn_topics")
# By SearXNG URL and subject.
SEARCH_WEB = StageRef[WebSummary]("overview.search_web")
# By model and subject, or the first subject of a group.
RETRIEVE_SOURCES = StageRef[EmptySummary]("overview.retrieve_sources")
WRITE_ARTICLES = StageRef[ArticleSummary]("overview.write_articles")
GATHER_ARTICLES = StageRef[EmptySummary]("overview.gather_articles")
# Driver steps without entries.
RECORD_REQUESTS = StageRef[None]("overview.record_requests")
REFRESH_DOCUMENTS = StageRef[None]("overview.refresh_documents")
WRITE_TEMPLATE_FILE = StageRef[None]("overview.write_template_file")
LIST_OWN_NEWS = StageRef[None]("overview.list_own_news")

# By model.
TRAININGS = Setting[Training]("overview.trainings")
# By model: its template file, as it was last read.
TEMPLATES = Setting[SavedTemplate]("overview.templates")
# By model and location.
SUBJECT_LISTS = Setting[SubjectList]("overview.subject_lists")
MODEL_SOURCES = Setting[bool]("overview.model_sources")
# By store and month: the references of each table's parts, as they were last listed.
STORE_SOURCES = Setting[dict[str, list[str]]]("overview.store_sources")
# By model and digest: each template file that training wrote, and may therefore replace.
WRITTEN_TEMPLATES = Setting[bool]("overview.written_templates")
# By the location that the store had when it became its own source.
SELF_SOURCE = Setting[bool]("overview.self_source")
SOURCE_COMPARISONS = Setting[str]("overview.source_comparisons")
