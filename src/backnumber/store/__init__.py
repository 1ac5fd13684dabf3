"""The store: immutable objects on any file system, and the manifest that names them."""

from backnumber.store.manifest import (
    Changes,
    Manifest,
    ManifestEntry,
    PartitionId,
    Section,
    Setting,
    StageRef,
)
from backnumber.store.object_store import ObjectStore, compute_digest
from backnumber.store.store import Store

__all__ = [
    "Changes",
    "Manifest",
    "ManifestEntry",
    "ObjectStore",
    "PartitionId",
    "Section",
    "Setting",
    "StageRef",
    "Store",
    "compute_digest",
]
