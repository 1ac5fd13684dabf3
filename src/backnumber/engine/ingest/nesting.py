"""Sources inside other sources. A store holds each file once, under the outermost source."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from backnumber.errors import InputError
from backnumber.io.filesystem.directory_walk import STORE_MARKER_NAME, is_hidden, walk_directories
from backnumber.io.filesystem.listing import get_fingerprints, has_files, list_tree
from backnumber.io.filesystem.locations import (
    get_parent,
    is_local,
    is_web,
    is_within,
    make_absolute,
)
from backnumber.store import Store
from backnumber.store.publication import list_published

_INTERNAL_DIRECTORIES = ("manifests", "objects", "runs", "tables")


class ResolvedSource(NamedTuple):
    """A location that the user named, and the source that holds its files."""

    source: str
    # The named location, spelt as the listing of `source` reaches it.
    location: str


def resolve_source(named_location: str, known_sources: Collection[str]) -> ResolvedSource:
    """Find the outermost of `known_sources` that contains `named_location`, if there is one."""
    location = make_absolute(named_location)
    spellings = [location]
    if is_local(location):
        path = Path(named_location.removeprefix("file://")).expanduser()
        spellings.append(os.path.normpath(path.parent.resolve() / path.name))
    # Searching for links walks every known source, so it is done only for a new location.
    follow_links = location not in known_sources
    for source in sorted({make_absolute(source) for source in known_sources} - {location}):
        directory = _SourceDirectory(source)
        for spelling in spellings:
            listed_path = directory.locate(spelling, follow_links)
            if listed_path and has_files(location):
                return ResolvedSource(source, listed_path)
    return ResolvedSource(location, location)


def find_nested_sources(source: str, known_sources: Collection[str]) -> dict[str, str]:
    """Map each other known source that `source` contains to its path in the listing of `source`."""
    directory, real_source = _SourceDirectory(source), _get_real_path(source)
    nested_sources = {}
    for known_source in set(known_sources) - {source}:
        real_path = _get_real_path(known_source)
        if real_path == real_source:
            nested_sources[known_source] = source
        elif path := directory.locate(known_source) or directory.locate(real_path, True):
            nested_sources[known_source] = path
    return nested_sources


def find_innermost(path: str, locations: Iterable[str]) -> str:
    """The longest of `locations` that contains `path`, or "" if none does."""
    return max((location for location in locations if is_within(path, location)), default="")


def contains(outer: str, inner: str, sources: Collection[str]) -> bool:
    """Whether `inner` is in `outer` and in the same one of `sources`.

    A store or a hidden directory inside a source is a separate source.
    """
    is_same_source = find_innermost(inner, sources) == find_innermost(outer, sources)
    return is_within(inner, outer) and is_same_source


def refuse_store_overlap(source: str, store: Store, is_readable: Callable[[str], bool]) -> None:
    """Raise InputError if listing `source` would read the store's output, or lose files to it."""
    root = store.root
    if is_within(source, root):
        relative_path = source.removeprefix(root).lstrip("/")
        if (
            not relative_path
            or relative_path in ("site", "models", "scratch")
            or relative_path.partition("/")[0] in _INTERNAL_DIRECTORIES
            or any(is_within(name, relative_path) for name in list_published(store.manifest))
        ):
            raise InputError(
                f"{source} is both a source and part of the store {root}, so Backnumber would read "
                "its own output. Give --out a directory of its own."
            )
    elif (
        not store.exists and _SourceDirectory(source).locate(root) and list_tree(root, is_readable)
    ):
        raise InputError(
            f"{root} holds files of the source {source}, and a store inside a source is not read. "
            "Give --out a new or empty directory."
        )


class _SourceDirectory:
    def __init__(self, root: str) -> None:
        self._root = root

    def locate(self, location: str, follow_links: bool = False) -> str | None:
        """The path under which this directory's listing reaches `location`, if it does."""
        if _is_listed(location, self._root):
            return location
        for link, target in self._links.items() if follow_links and is_local(location) else ():
            if location == target or _is_listed(location, target):
                return link + location.removeprefix(target)
        return None

    @cached_property
    def _links(self) -> dict[str, str]:
        """The targets of the links to directories. An unreachable source has none."""
        links = {}
        with suppress(OSError):
            for prefix, is_link, _ in walk_directories(self._root) if is_local(self._root) else ():
                if is_link:
                    link = f"{self._root}/{prefix[:-1]}"
                    links[link] = os.path.realpath(link)
        return links


def _is_listed(location: str, root: str) -> bool:
    """Whether `location` is below `root`, with no hidden directory or store between them."""
    if location == root or is_web(root) or not is_within(location, root):
        return False
    if any(map(is_hidden, location.removeprefix(root).split("/"))):
        return False
    markers = [f"{location}/{STORE_MARKER_NAME}"]
    while location != root:
        location = get_parent(location)
        markers.append(f"{location}/{STORE_MARKER_NAME}")
    return not any(get_fingerprints(markers).values())


def _get_real_path(location: str) -> str:
    return os.path.realpath(location) if is_local(location) else location
