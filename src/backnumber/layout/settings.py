"""The layout job's settings: they define its flags, its TOML table and its form."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

from backnumber.engine.settings import DatedSettings, DecodeOptions, Location

REQUESTS_PER_SECOND = 2.0
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class AnalysisOptions(BaseModel):
    """The settings that a store saves for each title."""

    method: Literal["default", "paper"] = Field(
        "default",
        description="'paper' is the published method: scans as they are, and a cut wherever "
        "consecutive years' distance passes a threshold.",
    )
    eras: int | None = Field(
        None, ge=1, le=200, description="Number of eras for each title. Default: as many as found."
    )
    min_strength: float = Field(
        1.0, gt=0, description="Weakest change that starts an era: 2 keeps only large redesigns."
    )
    threshold: float | None = Field(
        None,
        gt=0,
        description="With --method paper, the distance that starts an era. Default: the mean "
        "distance plus one standard deviation.",
    )
    period: Literal["auto", "year", "month"] = Field(
        "auto",
        description="What a mean page covers. 'auto' is the year, or the month for a title with "
        "pages in fewer than four years.",
    )
    all_editions: bool = Field(
        False, description="Use the front page of every edition of a day, not only the first."
    )

    @model_validator(mode="after")
    def _check_method(self) -> Self:
        if self.threshold is not None and self.method != "paper":
            raise ValueError("--threshold needs --method paper; the default has --min-strength")
        if self.min_strength != 1 and self.method == "paper":
            raise ValueError("--method paper has --threshold in place of --min-strength")
        return self


class ScanOptions(BaseModel):
    """Where the scans are, and how to read their names."""

    scans: Location = Field(
        description="Directory or s3:// URL of page scans, a CSV listing them, or a IIIF "
        "collection or manifest."
    )
    title: Name | None = Field(
        None, description="Name of the publication, when the scans are of one."
    )
    only_title: str | None = Field(None, description="Read only this title, of several.")
    pattern: str | None = Field(
        None,
        description="How to read unusual names, such as '{title}/{day}.{month}.{year}_{page}.*'.",
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="Order of day and month, where the names do not settle it."
    )
    requests_per_second: float = Field(
        REQUESTS_PER_SECOND,
        ge=0.01,
        description="Maximum request rate to a IIIF server, from all workers together. Default: 2.",
    )


class LayoutSettings(DatedSettings, DecodeOptions, AnalysisOptions, ScanOptions):
    """Find mean pages, eigenpages and dated layout eras in page scans."""

    job = "layout"
    source_fields = positional_fields = ("scans",)


SETTINGS_MODELS = (LayoutSettings,)
