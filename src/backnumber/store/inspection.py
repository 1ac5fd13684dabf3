"""The objects that a store's manifest references, and the files that exist."""

from collections.abc import Callable, Iterable

from backnumber.io.filesystem.listing import list_sizes_and_mtimes, list_tree
from backnumber.io.retry import retry_directory_race
from backnumber.store.manifest import Manifest, ManifestEntry
from backnumber.store.object_store import ObjectStore


def collect_references(entries: Iterable[ManifestEntry | None]) -> set[str]:
    return {reference for entry in entries if entry for reference in entry.objects.values()}


def list_objects(objects: ObjectStore) -> dict[str, tuple[int, float]]:
    """Return the size and modification time of each file in `objects/`, by path in the store."""
    listed = list_sizes_and_mtimes(f"{objects.root}/objects")
    return {f"objects/{name}": size_and_mtime for name, size_and_mtime in listed.items()}


def find_missing_objects(objects: ObjectStore, manifest: Manifest) -> set[str]:
    """Return the references whose file is absent or has the wrong size. No object is read."""
    expected = collect_references(manifest.get_entries().values())
    sizes = {name: size for name, (size, _) in list_objects(objects).items()} if expected else {}
    return {name for name in expected if sizes.get(name) != objects.get_size(name)}


def list_output(
    root: str, directory: str, is_included: Callable[[str], bool] = lambda name: True
) -> dict[str, str]:
    """Return the fingerprint of each file below the store's `directory`, by path in the store."""
    location = f"{root}/{directory}"
    listed = retry_directory_race(location, lambda: list_tree(location, is_included))
    return {f"{directory}/{name}": fingerprint for name, fingerprint in listed.items()}
