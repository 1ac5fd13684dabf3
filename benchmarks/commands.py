"""The commands that work on a store, on a small and a tenfold one."""

import os

import fsspec

from backnumber.store import Store
from backnumber.store.inspection import collect_references
from benchmarks.context import STORAGES
from benchmarks.interfaces import TENFOLD_COLUMNS, get_full_stores, get_tenfold_cells
from benchmarks.jobs import run_backnumber
from benchmarks.tables import print_header, print_row, report_failure

_FULL_BUILD = "`site`, from nothing"
_COMMANDS = {
    "`status`": ["status"],
    "`export` of the articles": ["export", "articles"],
    "`search`": ["search", "事業"],
    "`verify`": ["verify"],
    "`gc`": ["gc"],
    _FULL_BUILD: ["site"],
    "`site`, unchanged": ["site"],
}


def run(context):
    print_header("On the stores of the part `interfaces`.", "Command", "Storage", *TENFOLD_COLUMNS)
    for storage in STORAGES:
        stores = get_full_stores(context, storage)
        for label, (name, *arguments) in _COMMANDS.items():
            with report_failure(f"{label}, {storage}"):
                for store in stores if label == _FULL_BUILD else ():
                    remove_site(store)
                runs = [run_backnumber(name, store, *arguments) for store in stores]
                print_row(label, storage, *get_tenfold_cells(*runs))


def remove_site(store):
    """Remove the site's manifest entries, published files and objects from `store`."""
    Store(str(store)).commit(
        lambda manifest: {
            (ref, id): None for ref, id in manifest.get_entries() if ref.job == "site"
        }
    )
    referenced_keys = collect_references(Store(str(store)).manifest.get_entries().values())
    filesystem, root = fsspec.url_to_fs(str(store), skip_instance_cache=True)
    files = [*filesystem.find(f"{root}/site"), *filesystem.find(f"{root}/objects")]
    for path in files:
        if path.removeprefix(f"{root}/") not in referenced_keys:
            filesystem.rm_file(path)
    os.sync()
