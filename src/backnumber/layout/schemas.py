"""The layout job's tables, stages and saved settings. docs/store.md describes each column."""

from typing import Any, NotRequired, TypedDict

import pyarrow as pa

from backnumber.engine.stage import EmptySummary
from backnumber.store import ManifestEntry, PartitionId, Setting, StageRef

_TITLE = ("title", pa.string())

PAGES = pa.schema(
    [
        _TITLE,
        ("date", pa.date32()),
        ("path", pa.string()),
        ("status", pa.string()),
        ("reason", pa.string()),
        ("edition", pa.string()),
        ("page", pa.int64()),
        ("reel", pa.string()),
        ("source", pa.string()),
    ]
)
_PERIOD = [_TITLE, ("period", pa.string()), ("pages", pa.int64())]
_COORDINATES = [("pc1", pa.float64()), ("pc2", pa.float64())]
PERIODS = pa.schema([*_PERIOD, *_COORDINATES, ("distance", pa.float64())])
EIGENPAGES = pa.schema([_TITLE, ("component", pa.int64()), ("explained_variance", pa.float64())])
ERAS = pa.schema(
    [
        _TITLE,
        ("start", pa.date32()),
        ("end", pa.date32()),
        ("pages", pa.int64()),
        ("columns", pa.int64()),
        ("strength", pa.float64()),
        ("change", pa.string()),
        ("coincides_with", pa.string()),
    ]
)
UNUSUAL = pa.schema(
    [
        _TITLE,
        ("era_start", pa.date32()),
        ("rank", pa.int64()),
        ("date", pa.date32()),
        ("path", pa.string()),
        ("score", pa.float64()),
    ]
)

TABLES = {
    "pages": PAGES,
    "periods": PERIODS,
    "eras": ERAS,
    "eigenpages": EIGENPAGES,
    "shared_space": pa.schema([*_PERIOD, *_COORDINATES]),
    "unusual": UNUSUAL,
}

# Checkpoints between the stages.
CATALOGUE = pa.schema([*PAGES, ("precision", pa.string()), ("fingerprint", pa.string())])
# `decoded` is true if the outcome is final, even if that is "unreadable".
SCANS = pa.schema([*CATALOGUE, ("decoded", pa.bool_()), ("thumbnail", pa.binary())])
# The cache of parsed METS files and IIIF manifests.
METS = pa.schema([("path", pa.string()), ("fingerprint", pa.string()), ("issue", pa.string())])
SIGNATURES = pa.schema(
    [
        ("date", pa.date32()),
        ("path", pa.string()),
        ("reel", pa.string()),
        ("scans", pa.string()),  # the object that holds the page's thumbnail
        ("aspect", pa.float64()),
        ("signature", pa.binary()),
    ]
)

# The id of the eigenspace that titles share. Every title that has pages has a name.
SHARED_SPACE = ""


class CatalogueSummary(TypedDict):
    months: dict[str, list[Any]]  # the digest and the count of each month's rows
    files: int


class ScansSummary(TypedDict):
    listed: dict[str, str]  # the digest of each source's catalogue rows
    all_editions: bool
    decoder: int
    used: int
    # Each source's file counts by status. "lost" counts unreadable files with no readable copy.
    sources: dict[str, dict[str, int]]
    lost: dict[str, list[str]]  # each source's examples


class MeansSummary(TypedDict):
    used: int
    # The other keys are absent if `used` is 0.
    periods: NotRequired[dict[str, int]]  # page counts of the year, or of its months
    months: NotRequired[dict[str, int]]
    aspect: NotRequired[float]
    method: NotRequired[str]
    version: NotRequired[int]


class EigenpagesSummary(TypedDict):
    explained_variance: list[float]


class ErasSummary(TypedDict):
    eras: list[list[Any]]  # the start, the end and the page count of each


class EraMeansSummary(TypedDict):
    aspect: float
    first: str  # the paths of the era's first and last pages
    last: str


class SavedNaming(TypedDict):
    naming: dict[str, Any]  # the fields of Naming
    version: int  # of the manifest, when it was saved


class SavedAnalysisOptions(TypedDict):
    settings: dict[str, Any]  # the fields of AnalysisOptions
    since: int  # the manifest's version, when they were saved


class ListingState(TypedDict):
    state: str  # a digest of the source's files, when all of them were last catalogued
    key: str  # a digest of the catalogue's other inputs, and of its entries


type CatalogueEntries = dict[PartitionId, ManifestEntry[CatalogueSummary]]
type YearEntries = dict[str, ManifestEntry[MeansSummary]]

# The comments give the parts of an id. An undated file's year and month are "".
BUILD_CATALOGUE = StageRef[CatalogueSummary]("layout.build_catalogue")  # source, title, year
READ_METS = StageRef[EmptySummary]("layout.read_mets")  # source
DECODE_SCANS = StageRef[ScansSummary]("layout.decode_scans")  # title, month
COMPUTE_MEANS = StageRef[MeansSummary]("layout.compute_means")  # title, year
GATHER_PAGES = StageRef[EmptySummary]("layout.gather_pages")  # title
FIT_EIGENPAGES = StageRef[EigenpagesSummary]("layout.fit_eigenpages")  # title or SHARED_SPACE
DETECT_ERAS = StageRef[ErasSummary]("layout.detect_eras")  # title
COMPUTE_ERA_MEANS = StageRef[EraMeansSummary]("layout.compute_era_means")  # title, start
DETECT_OUTLIERS = StageRef[EmptySummary]("layout.detect_outliers")  # title, start

NAMING = Setting[SavedNaming]("layout.naming")  # source
ANALYSIS_OPTIONS = Setting[SavedAnalysisOptions]("layout.analysis_options")  # source, title key
LISTING_STATES = Setting[ListingState]("layout.listing_states")  # source
