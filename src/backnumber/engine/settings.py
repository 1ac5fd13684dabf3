"""Settings that every job has. This module stays light, because `--help` imports it."""

import calendar
import os
import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from backnumber.errors import InputError

Location = Annotated[
    str,
    BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value),
    Field(min_length=1),
]


DECODE_SECONDS = 60.0


def _parse_day(value: Any, is_last: bool) -> Any:
    """A year or a month stands for its first day or, with `is_last`, its last day."""
    if not isinstance(value, str | int):
        return value
    match = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?|(\d\d)(\d\d))?", str(value).strip())
    if not match:
        raise ValueError("write a date as 1921-03-04, 1921-03 or 1921")
    year = int(match[1])
    month = int(match[2] or match[4] or (12 if is_last else 1))
    day = match[3] or match[5] or (calendar.monthrange(year, month)[1] if is_last else 1)
    return date(year, month, int(day))


FirstDay = Annotated[date | None, BeforeValidator(lambda value: _parse_day(value, is_last=False))]
LastDay = Annotated[date | None, BeforeValidator(lambda value: _parse_day(value, is_last=True))]


def format_flag(field_name: str) -> str:
    return "--" + field_name.removesuffix("_date").replace("_", "-")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any], origins: Mapping[str, str] = {}) -> Self:
        """Validate `values`. An error names a field by its entry in `origins`, or by its flag."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = (
                "".join(
                    f"{origins.get(str(name)) or format_flag(str(name))}: "
                    for name in problem["loc"][:1]
                )
                + problem["msg"].removeprefix("Value error, ")
                for problem in error.errors()
            )
            raise InputError("; ".join(problems) + ".") from None


class BackfillOptions(Settings):
    slice: Literal["month", "year", "decade"] = Field(
        "year", description="The dates that one slice covers. Default: a year."
    )
    concurrency: int = Field(4, ge=1, le=64, description="Slices that run at once. Default: 4.")


class RunSettings(Settings):
    # The fields that are locations: of sources, which workers read, and of files for the driver.
    source_fields: ClassVar[tuple[str, ...]] = ()
    file_fields: ClassVar[tuple[str, ...]] = ()

    out: Location = Field(title="Store", description="Directory or s3:// URL for the results.")
    workers: int | None = Field(
        None, ge=1, description="Local worker processes. Default: one for each core."
    )
    scheduler: str | None = Field(
        None, description="Address of a Dask scheduler to use in place of local workers."
    )
    dry_run: bool = Field(False, description="Show what would be done, and write nothing.")

    @classmethod
    def list_location_fields(cls) -> tuple[str, ...]:
        return (*cls.source_fields, *cls.file_fields, "out")


class JobSettings(RunSettings):
    """The settings of one command. They define its flags, its TOML table and its form."""

    job: ClassVar[str]
    # For a job with several commands, the second word of this one.
    action: ClassVar[str] = ""
    # A config file runs such a command only if it has one of these fields.
    enabling_fields: ClassVar[tuple[str, ...]] = ()
    positional_fields: ClassVar[tuple[str, ...]] = ()

    allow_removals: bool = Field(
        False, description="Go on when a large share of the source's files has vanished."
    )
    retry_unreadable: bool = Field(
        False, description="Try again the files that could not be read, though they are unchanged."
    )


class DecodeOptions(BaseModel):
    decode_seconds: float = Field(
        DECODE_SECONDS,
        gt=0,
        description="A scan or PDF that takes longer is unreadable. Default: 60.",
    )


class DateRange(BaseModel):
    from_date: FirstDay = Field(None, title="From", description="First day, month or year.")
    to_date: LastDay = Field(None, title="To", description="Last day, month or year.")

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise ValueError(f"--from {self.from_date} is after --to {self.to_date}")
        return self


class DatedSettings(DateRange, JobSettings):
    """For jobs that read dated files."""
