"""The method, settings and run that a page cites."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from backnumber.store import ManifestEntry

_METHOD_DESCRIPTIONS = {
    ("layout", "default"): "Front pages are cropped to their print and averaged. Eigenpages are "
    "the principal components of the mean pages. Eras end at change points in the series of "
    "single pages, so a redesign is dated to the first issue held that has it.",
    ("layout", "paper"): "The published method: front pages are averaged as scanned, eigenpages "
    "are the principal components of the mean pages, and an era ends where the distance between "
    "consecutive means passes a threshold.",
    ("align", "default"): "A fitted model compares each story's words and characters with every "
    "article within reach. Its confidence is the estimated chance that both tell of one event.",
    ("align", "paper"): "The published method: a score sums the nouns that story and article "
    "share, weighted by their length and place.",
    ("overview", "default"): "Sentences of the sources on the subject are ranked for each "
    "section, and an integer program chooses the best set within the word budget.",
    ("overview", "paper"): "The published method: a perceptron ranks excerpts for each topic, and "
    "an integer program chooses one a topic, without repeats.",
    ("overview", "dossier"): "An integer program chooses one passage for each event reported, "
    "within the word budget. They stand in order of date.",
}


class Citation(NamedTuple):
    method: str
    settings: dict[str, str]


def build_citation(job_name: str, settings: Mapping[str, Any]) -> Citation:
    formatted = {
        name.replace("_", " "): _format_value(value)
        for name, value in settings.items()
        if value is not None
    }
    return Citation(_METHOD_DESCRIPTIONS[job_name, settings["method"]], formatted)


def get_latest_run_id(entries: Iterable[ManifestEntry]) -> str:
    """Return the id of the last run that computed any of `entries`.

    An entry's run is no part of a key, so a run that reproduces a result changes no page of it.
    """
    return max((entry.run for entry in entries), default="")


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
