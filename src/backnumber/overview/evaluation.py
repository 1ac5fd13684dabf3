"""Scoring a store's articles against reference articles."""

import io
from collections.abc import Iterator

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.io.filesystem import files
from backnumber.io.filesystem.locations import make_absolute
from backnumber.overview import checkpoints
from backnumber.overview.algorithms import scoring
from backnumber.overview.algorithms.names import name_key
from backnumber.overview.locations import INVENTORY
from backnumber.overview.readers.records import Example, ExampleSection
from backnumber.overview.readers.registry import read_examples
from backnumber.overview.requests import list_article_requests
from backnumber.overview.schemas import WRITE_ARTICLES
from backnumber.store import Store


def score_articles(store: Store, references: str, model: str) -> dict[str, float]:
    """Score the subjects that have a reference. A subject without an article scores zero."""
    requests = {
        name_key(request.subject.name): request
        for request in list_article_requests(store.manifest)
        if request.model == model
    }
    expected = {
        key: example._replace(title=key)
        for example in _read_references(references)
        if (key := name_key(example.title)) in requests
    }
    if not expected:
        raise InputError(
            f"No title in {references} is a subject of the model '{model}' in {store.root}. "
            "Write those subjects first, or name the model with --model."
        )
    articles = {}
    for key in expected:
        entry = store.manifest.get(WRITE_ARTICLES, model, requests[key].subject.name)
        if entry and entry.objects:
            rows = store.objects.get_table(entry.objects["excerpts"]).to_pylist()
            sections = tuple(ExampleSection(row["section"], row["text"]) for row in rows)
            articles[key] = Example(key, "", sections)
    template = checkpoints.decode_template(requests[min(expected)].template)
    return scoring.score(template, articles, list(expected.values()))


def _read_references(location: str) -> Iterator[Example]:
    for path in INVENTORY.list_files("examples", make_absolute(location)):
        if INVENTORY.is_readable("examples", path):
            for record in read_examples(path, io.BytesIO(files.read_file(path))):
                if not isinstance(record, RejectedRecord):
                    yield record
                elif record.status == "unreadable":
                    origin = f"{path}, row {record.row}" if record.row else path
                    raise InputError(f"{origin}: {record.reason}.")
