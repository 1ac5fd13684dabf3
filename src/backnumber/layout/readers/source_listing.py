"""List a directory, a CSV listing or a IIIF collection, and catalogue each file."""

import gc
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.errors import ArchivedObjectError, InputError
from backnumber.formats.mets import IssueMets, read_issue_mets
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import files
from backnumber.io.filesystem.listing import ABSENT, get_fingerprints, list_tree
from backnumber.io.filesystem.locations import get_parent, is_web, join_location
from backnumber.layout.readers.catalogue import CatalogueEntry, NamingOptions
from backnumber.layout.readers.catalogue.directory import catalogue_directory
from backnumber.layout.readers.catalogue.labels import catalogue_labelled_issues
from backnumber.layout.readers.catalogue.listing import catalogue_listing, read_listed_paths
from backnumber.layout.readers.catalogue.ndnp import find_issue_mets_paths
from backnumber.layout.readers.iiif.walk import CollectionWalker
from backnumber.layout.readers.scan_formats import FORMAT_NAMES, is_scan
from backnumber.layout.schemas import CATALOGUE, METS
from backnumber.store import compute_digest

_LISTING_EXTENSIONS = (".csv", ".tsv", ".txt")
_UNREAD = "unread"


class SourceListing(NamedTuple):
    rows: pa.Table  # one catalogue row for each file
    mets: pa.Table  # the cache of parsed METS files or manifests, for the next call
    # A digest of all paths and fingerprints, or "" if the rows can change while it stays equal.
    state: str = ""


def list_source(
    source: str,
    naming: NamingOptions,
    cached_mets: pa.Table,
    previous_state: str,
    ctime_cutoff: int,
) -> SourceListing | None:
    """Return None, without parsing any name, if the files' state equals `previous_state`."""
    if is_scan(source) and get_fingerprints([source])[source] != ABSENT:
        raise InputError(f"{source} is a single scan. Give its directory, or a CSV listing.")
    with _disable_gc():
        if source.lower().endswith(_LISTING_EXTENSIONS):
            return _list_csv(source, naming, previous_state, ctime_cutoff)
        return _list_directory(source, naming, cached_mets, previous_state, ctime_cutoff)


def _list_directory(
    source: str,
    naming: NamingOptions,
    cached_mets: pa.Table,
    previous_state: str,
    ctime_cutoff: int,
) -> SourceListing | None:
    fingerprints = list_tree(source, _is_relevant_file, ctime_cutoff)
    if (state := _compute_state(fingerprints, fingerprints.values())) == previous_state:
        return None
    non_utf8_paths = set()
    for path in [path for path in fingerprints if not path.isascii()]:
        if (escaped := _escape_path(path)) not in fingerprints:
            non_utf8_paths.add(escaped)
            fingerprints[escaped] = fingerprints.pop(path)
    paths = sorted(path for path in fingerprints if path == _escape_path(path))
    if not any(is_scan(path) and fingerprints[path] != ABSENT for path in paths):
        raise InputError(
            f"{source}: no scans there, or no such directory. Give a directory of "
            f"{FORMAT_NAMES} files, or a CSV listing of them."
        )
    mets_files = [(path, fingerprints[path]) for path in find_issue_mets_paths(paths)]
    mets = _read_mets(source, mets_files, cached_mets)
    issues: dict[str, IssueMets | str] = {}
    for row in mets.to_pylist():
        issue = json.loads(row["issue"])
        issues[row["path"]] = issue if isinstance(issue, str) else IssueMets(**issue)
    # As one array, the fingerprints take a fifth of the memory.
    column = pa.array([fingerprints[path] for path in paths if is_scan(path)], pa.string())
    del fingerprints
    entries = [
        entry._replace(status="unreadable", reason="its name is not UTF-8; rename the file")
        if entry.path in non_utf8_paths
        else entry
        for entry in catalogue_directory(source, paths, issues, naming)
    ]
    listings = [path for path in paths if "/" not in path and path.lower().endswith(".csv")]
    _require_usable(source, entries, listings)
    del paths
    locations = pa.array([entry.path for entry in entries], pa.string())
    locations = pc.binary_join_element_wise(source.rstrip("/"), locations, "/")
    if _UNREAD in mets["fingerprint"].to_pylist():
        state = ""
    return SourceListing(_build_rows(source, entries, locations, column), mets, state)


def _is_relevant_file(name: str) -> bool:
    return is_scan(name) or name.lower().endswith((".xml", *_LISTING_EXTENSIONS))


def _compute_state(*columns: Iterable[str]) -> str:
    texts = ("\0".join(column).encode(errors="backslashreplace") for column in columns)
    return compute_digest(*(sha256(text).hexdigest() for text in texts))


@contextmanager
def _disable_gc() -> Iterator[None]:
    """The garbage collector would repeatedly scan a million new objects that have no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def is_iiif(source: str) -> bool:
    name = source.lower()
    if name.endswith((".json", ".jsonld")):
        return True
    return is_web(name) and not name.endswith(_LISTING_EXTENSIONS)


def is_directory_source(source: str) -> bool:
    return not (is_iiif(source) or is_scan(source) or source.lower().endswith(_LISTING_EXTENSIONS))


def list_iiif_source(source: str, naming: NamingOptions, walk: CollectionWalker) -> SourceListing:
    """Return a catalogue row for each manifest, and the manifest cache."""
    if naming.pattern:
        raise InputError("--pattern is for file names, and IIIF has labels. Leave it out.")
    issues = walk.list_issues(source)
    if not issues:
        raise InputError(f"{source}: the collection lists no manifests. Give one that does.")
    entries = catalogue_labelled_issues([issue for issue, _ in issues], naming)
    _require_usable(source, entries, [])
    locations = [entry.path for entry in entries]
    fingerprints = [fingerprint for _, fingerprint in issues]
    rows = _build_rows(source, entries, locations, fingerprints)
    return SourceListing(rows, walk.build_cache_table())


def _list_csv(
    source: str, naming: NamingOptions, previous_state: str, ctime_cutoff: int
) -> SourceListing | None:
    try:
        data = files.read_file(source)
    except ArchivedObjectError as error:
        raise InputError(f"{source}: {error.reason}.") from error
    except OSError as error:
        raise InputError(
            f"{source}: the listing cannot be opened. Check its name and its permissions."
        ) from error
    directory = get_parent(source)
    locations = [join_location(directory, path) for path in read_listed_paths(source, data)]
    by_location = get_fingerprints(locations, ctime_cutoff)
    fingerprints = [by_location[location] for location in locations]
    if (state := _compute_state([sha256(data).hexdigest()], fingerprints)) == previous_state:
        return None
    any_exists = any(fingerprint != ABSENT for fingerprint in fingerprints)
    # As arrays, these take a fraction of the memory while the rows are catalogued.
    columns = pa.array(locations, pa.string()), pa.array(fingerprints, pa.string())
    del by_location, locations, fingerprints
    pa.default_memory_pool().release_unused()
    entries = catalogue_listing(source, data, naming)
    _require_usable(source, entries, [])
    if not any_exists:
        raise InputError(
            f"{source}: none of the listed files exists, such as {columns[0][0]}. "
            "Paths are read relative to the listing's directory."
        )
    return SourceListing(_build_rows(source, entries, *columns), METS.empty_table(), state)


def _require_usable(source: str, entries: list[CatalogueEntry], listings: list[str]) -> None:
    if any(not entry.status for entry in entries):
        return
    example = min(entries, key=lambda entry: entry.status != "unreadable")
    hint = f" If {source}/{listings[0]} dates them, name it instead." if listings else ""
    raise InputError(
        f"{source}: none of its {len(entries):,} files can be used. "
        f"{example.path}: {example.reason}.{hint}"
    )


def _escape_path(path: str) -> str:
    return path if path.isascii() else path.encode(errors="backslashreplace").decode()


def _build_rows(
    source: str, entries: list[CatalogueEntry], locations: Any, fingerprints: Any
) -> pa.Table:
    columns = {"path": locations, "fingerprint": fingerprints}
    columns["source"] = pa.repeat(source, len(fingerprints))
    for index, name in enumerate(CatalogueEntry._fields[1:], 1):
        columns[name] = pa.array([entry[index] for entry in entries], CATALOGUE.field(name).type)
    return pa.table(columns, schema=CATALOGUE)


def _read_mets(source: str, mets_files: list[tuple[str, str]], cached_mets: pa.Table) -> pa.Table:
    rows = {(row["path"], row["fingerprint"]): row for row in cached_mets.to_pylist()}

    def read_row(file: tuple[str, str]) -> dict[str, str]:
        path, fingerprint = file
        try:
            issue: object = read_issue_mets(files.read_file(f"{source}/{path}"))._asdict()
        except InputError as error:
            issue = str(error)
        except ArchivedObjectError as error:
            issue, fingerprint = error.reason, _UNREAD
        except OSError:
            # Permissions can change without changing the fingerprint, so this is not cached.
            issue, fingerprint = "it cannot be opened; check its permissions", _UNREAD
        return {"path": path, "fingerprint": fingerprint, "issue": json.dumps(issue)}

    uncached = [file for file in mets_files if file not in rows]
    rows |= zip(uncached, map_concurrently(read_row, uncached), strict=True)
    return pa.Table.from_pylist([rows[file] for file in mets_files], METS)
