"""The articles to write, according to the saved lists of subjects."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from backnumber.overview.readers.records import Subject
from backnumber.overview.schemas import SUBJECT_LISTS, TEMPLATES, TRAIN_RANKER, ModelSummary
from backnumber.store import Manifest, PartitionId

# All that `list_article_requests` reads.
REQUEST_STAGES = (TRAIN_RANKER,)
REQUEST_SETTINGS = (SUBJECT_LISTS, TEMPLATES)
# Each --subject is saved as a list, whose location is this prefix and the subject's name.
INLINE_LIST_PREFIX = "subject:"


@dataclass(frozen=True)
class ArticleRequest:
    model: str
    subject: Subject
    list_location: str
    words: int
    method: str
    template: tuple[list[Any], ...]  # encoded; empty for a dossier
    searxng: str | None


def list_article_requests(manifest: Manifest) -> list[ArticleRequest]:
    """A subject in several lists takes the settings of the most recently written one."""
    requests = {}
    lists = sorted(manifest.get_all(SUBJECT_LISTS).items(), key=lambda item: item[1]["turn"])
    for (model, location), subject_list in lists:
        entry, saved = manifest.get(TRAIN_RANKER, model), manifest.get(TEMPLATES, model)
        trained: ModelSummary = entry.summary if entry else {}
        model_template = saved["template"] if saved else trained.get("template", [])
        template = tuple(subject_list["template"] or model_template)
        method = trained.get("method") if entry else subject_list["method"]
        options = (subject_list["words"], method or "default", template, subject_list["searxng"])
        for name, *other_names in subject_list["subjects"]:
            subject = Subject(name, tuple(other_names))
            requests[model, name] = ArticleRequest(model, subject, location, *options)
    return [requests[key] for key in sorted(requests)]


def group_requests(
    requests: Iterable[ArticleRequest], size: int
) -> Iterator[tuple[PartitionId, list[ArticleRequest]]]:
    """Split by hashes of the names, with mean `size`, so that a new subject changes one group."""
    group: list[ArticleRequest] = []
    for request in requests:
        is_boundary = zlib.crc32(request.subject.name.encode()) % size == 0
        if group and (is_boundary or request.model != group[0].model):
            yield (group[0].model, group[0].subject.name), group
            group = []
        group.append(request)
    if group:
        yield (group[0].model, group[0].subject.name), group
