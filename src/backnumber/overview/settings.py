"""The overview job's settings: they define its flags, its TOML table and its forms."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from backnumber.engine.settings import DecodeOptions, JobSettings, Location

Method = Literal["default", "paper"]


def _validate_model_name(name: str) -> str:
    """`name` becomes a directory name, on file systems that may ignore case."""
    if not (0 < len(name) <= 60 and all(c.isalnum() or c in "-_" for c in name)):
        raise ValueError("name a model with letters, digits, '-' and '_', at most 60 of them")
    return name.lower()


def _validate_unicode(text: str) -> str:
    """Reject surrogates: once saved, text that Arrow cannot encode would fail every later run."""
    if text.encode(errors="replace").decode() != text:
        raise ValueError(f"{text!a} is not valid text; set the terminal to UTF-8")
    return text


def _validate_url(url: str) -> str:
    if "@" in url or "?" in url:
        raise ValueError("give the bare address; a password goes in the variable SEARXNG_AUTH")
    return _validate_unicode(url).strip().rstrip("/")


class _ModelOptions(BaseModel):
    sources: Location | None = Field(
        None, description="Sources: a table, a directory of HTML, text and PDF files, or a store."
    )
    model: Annotated[str, AfterValidator(_validate_model_name)] = Field(
        "default", description="The model's name, for a store with several kinds of article."
    )


class _ExampleOptions(BaseModel):
    examples: Location = Field(
        description="File or directory of example articles: JSON Lines, Markdown or Wikipedia's."
    )


class TrainSettings(JobSettings, DecodeOptions, _ModelOptions, _ExampleOptions):
    """Learn a template and a ranker from example articles."""

    job, action = "overview", "train"
    source_fields = ("examples", "sources")
    enabling_fields = ("examples",)

    method: Method = Field("default", description="'paper' is the published joint perceptron.")
    sections: int | None = Field(
        None, ge=1, le=49, description="Sections of the template. Default: as the examples have."
    )


class _SubjectOptions(BaseModel):
    subjects: Location | None = Field(
        None, description="File of subjects, one a line, with other names after '|'."
    )
    subject: list[Annotated[str, AfterValidator(_validate_unicode)]] = Field(
        [], description="A subject, written as in that file. Repeatable."
    )


class WriteSettings(JobSettings, DecodeOptions, _ModelOptions, _SubjectOptions):
    """Write a sectioned article on each subject, of cited passages from the sources."""

    job, action = "overview", "write"
    source_fields, file_fields = ("sources",), ("subjects", "template")
    enabling_fields = ("subjects", "subject")
    positional_fields = ("subjects",)

    template: Location | None = Field(
        None, description="File of sections to use in place of the model's. It needs no model."
    )
    words: int = Field(800, ge=10, le=20_000, description="Most words in an article. Default: 800.")
    method: Method | None = Field(None, description="Default: the one the model was trained with.")
    searxng: Annotated[str, AfterValidator(_validate_url)] | None = Field(
        None, title="SearXNG", description="Also search the web, through the SearXNG at this URL."
    )

    @model_validator(mode="after")
    def _check_subjects(self) -> Self:
        if not (self.subjects or self.subject):
            raise ValueError("Give SUBJECTS, a file with one subject a line, or --subject NAME")
        return self


type OverviewSettings = TrainSettings | WriteSettings
SETTINGS_MODELS = (TrainSettings, WriteSettings)
