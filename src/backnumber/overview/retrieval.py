"""Retrieval of a subject's sources from the index, for each method."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from backnumber.engine.cluster.local_copies import get_local_copy
from backnumber.errors import StorageError
from backnumber.overview.algorithms import dossier, search
from backnumber.overview.algorithms.candidates import Found
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.relevance import Evidence
from backnumber.overview.index import Index
from backnumber.overview.readers.records import Subject
from backnumber.store import ObjectStore

_HITS_PER_TOPIC = 10


@contextmanager
def open_index(objects: ObjectStore, shards: Sequence[str]) -> Iterator[Index]:
    try:
        with closing(Index([get_local_copy(objects, shard) for shard in shards])) as index:
            yield index
    except (sqlite3.DatabaseError, OSError) as error:
        for shard in shards:
            objects.get(shard)  # raises CorruptObjectError for a corrupt shard
        raise StorageError(f"The index in {objects.root} cannot be read: {error}.") from error


def find_sources(index: Index, subject: Subject) -> list[Found]:
    names = Names(subject)
    # A file in two requested directories counts as one source.
    matches = list(dict.fromkeys(map(index.get_source, index.search_names(names, search.SOURCES))))
    return search.keep(names, matches, index.count_repeats, index.source_count)


def find_mentions(index: Index, subject: Subject) -> list[Found]:
    """For a dossier: every source that reports on `subject`, however briefly."""
    names = Names(subject)
    matches = sorted(set(map(index.get_source, index.search_names(names, dossier.SOURCES))))
    return [
        Found(source, path, Evidence.MENTION)
        for source, path in matches
        if dossier.entry_of(names, source)
    ]


def find_by_topic(index: Index, subject: str, headings: Sequence[str]) -> list[Found]:
    """The paper's search: the top hits for `subject` with each of `headings`."""
    results = [index.search_topic(subject, heading, _HITS_PER_TOPIC) for heading in headings]
    return [
        Found(
            *index.get_source(hit),
            Evidence.NONE,
            ranks=tuple(hits.index(hit) if hit in hits else -1 for hits in results),
        )
        for hit in dict.fromkeys(hit for hits in results for hit in hits)
    ]
