"""Tables and pages under fixed names, for consumers that do not read manifests.

An object is published by naming it with its path in the store: `tables/eras/gdl.parquet`.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator

import pyarrow as pa

from backnumber.errors import ArchivedObjectError
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import files
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.prefetch import prefetch_files
from backnumber.store.manifest import Manifest
from backnumber.store.object_store import ObjectStore, compute_digest
from backnumber.store.publication.publisher import Publisher
from backnumber.store.store import Store

_PUBLISHED_PREFIXES = ("tables/", "site/")


def slugify(name: str) -> str:
    """Return a file name for `name` that is unique even on a case-insensitive file system."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    readable = "-".join(re.findall(r"[a-z0-9]+", ascii_name))[:40] or "title"
    return f"{readable}-{compute_digest(name)[:8]}"


def get_table_path(table: str, part: str) -> str:
    return f"tables/{table}/{slugify(part)}.parquet"


def list_published(manifest: Manifest) -> dict[str, str]:
    return {
        name: reference
        for entry in manifest.get_entries().values()
        for name, reference in entry.objects.items()
        if name.startswith(_PUBLISHED_PREFIXES)
    }


def read_table_parts(store: Store, table: str) -> Iterator[pa.Table]:
    """Yield the current rows of `table`, one Parquet file at a time."""
    published = list_published(store.manifest)
    references = [published[name] for name in published if name.startswith(f"tables/{table}/")]
    with prefetch_files([f"{store.root}/{reference}" for reference in references]) as read:
        for reference in references:
            yield store.objects.get_table(reference, read=read)


def read_table(store: Store, table: str, schema: pa.Schema) -> pa.Table:
    return pa.concat_tables([schema.empty_table(), *read_table_parts(store, table)])


def find_stale_copies(objects: ObjectStore, manifest: Manifest) -> list[str]:
    expected = list_published(manifest)
    results = map_concurrently(lambda name: _is_copy(objects, name, expected[name]), expected)
    return [name for name, is_current in zip(expected, results, strict=True) if not is_current]


def _is_copy(objects: ObjectStore, name: str, reference: str) -> bool:
    location = f"{objects.root}/{name}"
    try:
        return objects.matches(reference, files.read_file(location))
    except ArchivedObjectError as error:
        raise build_storage_error(location, error) from error
    except OSError:
        return False


def publish_files(
    objects: ObjectStore, manifest: Manifest, suspect_names: Collection[str] = ()
) -> None:
    """Make tables/ and site/ agree with the manifest, writing only what differs."""
    Publisher(objects, list_published(manifest), suspect_names).publish()
