"""The align job's settings, which define its flags, its TOML table and its form."""

from typing import Annotated, Final, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BaseModel, Field, model_validator

from backnumber.engine.settings import DatedSettings, Location

# The value of `time_zone` or `date_order` that clears the value saved in the store.
AUTO: Final = "auto"


def _validate_zone(name: str) -> str:
    if name.lower() == AUTO:
        return AUTO
    try:
        ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise ValueError(
            f"'{name}' is no time zone; write one such as Asia/Tokyo, or {AUTO}"
        ) from None
    return name


class LinkOptions(BaseModel):
    """The settings that a store saves from its last run of the job."""

    method: Literal["default", "paper"] = Field(
        "default", description="'paper' is the published score of shared nouns."
    )
    threshold: float | None = Field(
        None,
        gt=0,
        description="Minimum confidence for a link (default 0.45; 0.6 on a headline alone) "
        "or, with --method paper, minimum score (default 100).",
    )
    days_before: int = Field(0, ge=0, le=31, description="Days of earlier papers to consider.")
    days_after: int = Field(1, ge=0, le=31, description="Days of later papers to consider.")

    @model_validator(mode="after")
    def _check_threshold(self) -> Self:
        if self.method != "paper" and (self.threshold or 0) > 1:
            raise ValueError("--threshold is a confidence, from 0 to 1, unless --method is paper")
        return self


class ReadOptions(BaseModel):
    """How dates are read. None keeps the value saved in the store."""

    time_zone: Annotated[str, AfterValidator(_validate_zone)] | None = Field(
        None,
        description="The archive's time zone, in which days begin and end, or 'auto' to keep each "
        "timestamp's local day. Default: the store's, at first auto.",
    )
    date_order: Literal["dmy", "mdy", "auto"] | None = Field(
        None,
        description="Order of day and month in dates such as 03/04/1998, or 'auto' to take it "
        "from each file. Default: the store's, at first auto.",
    )


class SourceOptions(BaseModel):
    newscasts: Location | None = Field(
        None, description="File or directory of stories: tables, captions, recordings or frames."
    )
    papers: Location | None = Field(
        None, description="File or directory of articles: saved HTML, WARC, METS/ALTO, or tables."
    )
    corrections: Location | None = Field(
        None, description="Table of confirmed and rejected links, which the store then keeps."
    )


class AlignSettings(DatedSettings, ReadOptions, LinkOptions, SourceOptions):
    """Link each TV story to the newspaper article on the same event, or to none."""

    job = "align"
    source_fields = ("newscasts", "papers", "corrections")

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if not (self.newscasts or self.papers or self.corrections):
            raise ValueError("Give --newscasts and --papers, or one of them to add to a store")
        return self


SETTINGS_MODELS = (AlignSettings,)
