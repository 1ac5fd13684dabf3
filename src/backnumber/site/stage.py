"""Declaring a stage of the site, and storing the files that it renders."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.site.branding import Branding, current_branding, load_branding
from backnumber.site.rendering import VERSION
from backnumber.site.schemas import BRANDING
from backnumber.store import Manifest, ObjectStore, Setting, StageRef

PACKAGE_DIRECTORY = Path(__file__).parents[1]


def build_site_stage[Summary](
    ref: StageRef[Summary],
    plan: Callable[[Manifest], Iterable[Partition[Summary]]],
    upstream: tuple[StageRef[Any], ...],
    unit: str,
    settings: tuple[Setting[Any], ...] = (),
) -> Stage[Summary]:
    """Return a stage whose keys also cover the branding and every file of the package."""

    def plan_with_branding(manifest: Manifest) -> Iterator[Partition[Summary]]:
        inputs = _compute_package_checksum(PACKAGE_DIRECTORY), load_branding(manifest)
        for partition in plan(manifest):
            compute = partial(_compute_with_branding, *inputs, partition.compute)
            yield replace(partition, compute=compute)

    return Stage(ref, plan_with_branding, upstream, unit, settings=(*settings, BRANDING))


def store_files[Summary](
    objects: ObjectStore, files: Mapping[str, bytes | str], summary: Summary, **unpublished: str
) -> PartitionResult[Summary]:
    """`files` maps paths within the site to contents, or to references of stored objects."""
    references = {}
    for path, content in files.items():
        if isinstance(content, bytes):
            content = objects.put(content, path.rpartition(".")[2], durable=False)
        references[f"site/{path}"] = content
    return PartitionResult(references | unpublished, summary)


def _compute_with_branding[Summary](
    package_checksum: int,  # only for the key
    branding: Branding,
    compute: partial[PartitionResult[Summary]],
    objects: ObjectStore,
    **hints: Any,
) -> PartitionResult[Summary]:
    with current_branding.set(branding):
        return compute(objects, **hints)


@cache
def _compute_package_checksum(directory: Path) -> int:
    """Pages depend on templates, assets and code in many packages, so no file is left out."""
    checksum = zlib.crc32(VERSION.encode())
    for path in sorted(directory.rglob("[!.]*")):
        if path.parent.name != "__pycache__" and path.is_file():
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum
