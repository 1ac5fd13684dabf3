"""The state in which the last run left `tables/` and `site/`, so a rerun need not read them."""

import json
import logging
from typing import NamedTuple

from backnumber.io.filesystem import files, s3
from backnumber.store.object_store import ObjectStore, compute_digest
from backnumber.store.publication import displaced

logger = logging.getLogger(__name__)

_NAME = "scratch/backnumber-published.json"


class FileState(NamedTuple):
    # The object of which the file is a copy, or "" for a user's file.
    reference: str
    fingerprint: str


def read_states(objects: ObjectStore) -> dict[str, FileState] | None:
    """Return the state of each file by name, or None if there is no usable cache."""
    try:
        data = files.read_file(f"{objects.root}/{_NAME}")
    except OSError as error:
        logger.debug("%s/%s is not used: %r", objects.root, _NAME, error)
        return None
    try:
        cache = json.loads(data)
        # A copy to another bucket can keep the ETags and lose the content types.
        is_same_bucket = cache["bucket"] == _identify_bucket(objects.root)
        return {
            name: FileState(reference, fingerprint if is_same_bucket else "")
            for name, (reference, fingerprint) in cache["files"].items()
        }
    except ValueError, TypeError, KeyError, AttributeError:
        displaced.warn_displaced(objects.root, {_NAME: displaced.save_copy(objects, _NAME, data)})
        return None


def write_states(objects: ObjectStore, states: dict[str, FileState]) -> None:
    cache = {"bucket": _identify_bucket(objects.root), "files": states}
    files.write_file(f"{objects.root}/{_NAME}", json.dumps(cache).encode(), objects.scratch)


def _identify_bucket(root: str) -> str:
    # A hash, because the endpoint can be private and the bucket public.
    return compute_digest(s3.get_endpoint_url(root), root) if s3.is_s3(root) else ""
