"""The names of the site's stages, and the types of their summaries."""

from typing import Any, TypedDict

from backnumber.engine.stage import EmptySummary
from backnumber.store import Setting, StageRef

type Row = dict[str, Any]
# File contents by path within the site.
type Files = dict[str, bytes]


class EraSummary(TypedDict):
    start: str
    end: str
    span: str
    pages: int
    columns: int
    aspect: float


class TitleSummary(TypedDict):
    eras: list[EraSummary]
    months: dict[str, int]  # page counts
    aspect: float


class DaySummary(TypedDict):
    stories: int
    linked: int
    articles: int


class IndexSummary(TypedDict):
    folder: str
    parts: int  # the number of shards
    first: str  # days; "" for overviews
    last: str


class UnreadableSummary(TypedDict):
    count: int
    first: list[Row]


RENDER_TITLES = StageRef[TitleSummary]("site.render_titles")  # (title,)
RENDER_COMPARISON = StageRef[EmptySummary]("site.render_comparison")  # ("titles",)
RENDER_DAYS = StageRef[DaySummary]("site.render_days")  # (day,)
RENDER_YEARS = StageRef[EmptySummary]("site.render_years")  # (year,)
RENDER_ARTICLES = StageRef[EmptySummary]("site.render_articles")  # (model, subject)
# (model, the group's first subject)
EXTRACT_ARTICLE_TEXTS = StageRef[EmptySummary]("site.extract_article_texts")
# (year, month or "overviews",)
BUILD_SEARCH_INDEX = StageRef[IndexSummary]("site.build_search_index")
LIST_UNREADABLE = StageRef[UnreadableSummary]("site.list_unreadable")  # ("all",)
RENDER_SECTIONS = StageRef[EmptySummary]("site.render_sections")  # (section,)
RENDER_HOME = StageRef[EmptySummary]("site.render_home")  # ("home",)

SAVE_BRANDING = StageRef[EmptySummary]("site.save_branding")  # no entries
# The fields of `Branding` that are set. Its id is ().
BRANDING = Setting[dict[str, str]]("site.branding")
