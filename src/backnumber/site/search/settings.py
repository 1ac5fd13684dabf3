"""The filters and the order of a search. This module stays light, because `--help` imports it."""

from typing import Literal

from pydantic import Field

from backnumber.engine.settings import DateRange, Settings


class SearchSettings(DateRange, Settings):
    kind: Literal["story", "article", "overview"] | None = Field(
        None, description="Only these. Default: all three."
    )
    order: Literal["best", "newest", "oldest"] = Field("best", description="Default: best.")
    limit: int = Field(50, ge=1, description="Most results. Default: 50.")
