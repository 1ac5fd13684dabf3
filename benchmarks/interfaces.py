"""Each job through each interface, on disk and on S3, on a small and a tenfold input."""

from itertools import product

from benchmarks import inputs
from benchmarks.context import STORAGES
from benchmarks.jobs import INTERFACES, run_job
from benchmarks.measure import COLUMNS
from benchmarks.tables import print_header, print_row, report_failure

JOBS, FACTORS = ("layout", "align", "train", "write"), (1, 10)
TENFOLD_COLUMNS = ("Small, s", "Tenfold, s", *COLUMNS[1:], "Growth")
_SCANS, _DAYS, _SUBJECTS, _SOURCES = 60, 4, 4, 200


def run(context):
    print_header(
        f"Small is {context.scale_size(_SCANS, 2)} scans of 560 pixels, "
        f"{context.scale_size(_DAYS)} days as Parquet, "
        f"or {context.scale_size(_SUBJECTS)} subjects "
        f"from {context.scale_size(_SOURCES, 100)} sources with 40 examples. "
        "The four jobs fill one store in turn.",
        *("Job", "Interface", "Storage", *TENFOLD_COLUMNS),
    )
    for storage, interface in product(STORAGES, INTERFACES):
        with report_failure(f"{interface}, {storage}"):
            stores = {factor: context.create_location(storage) for factor in FACTORS}
            for job in JOBS:
                with report_failure(f"{job}, {interface}, {storage}"):
                    runs = [
                        _run_sized_job(context, job, interface, storage, *factor_and_store)
                        for factor_and_store in stores.items()
                    ]
                    print_row(job, interface, storage, *get_tenfold_cells(*runs))
            context.full_stores.setdefault(storage, list(stores.values()))


def get_tenfold_cells(small, large):
    return small.seconds, *large.cells, large.seconds / small.seconds


def get_full_stores(context, storage):
    """A small and a tenfold store with every job's results."""
    if storage not in context.full_stores:
        stores = {factor: context.create_location(storage) for factor in FACTORS}
        for job, factor_and_store in product(JOBS, stores.items()):
            _run_sized_job(context, job, "CLI", storage, *factor_and_store)
        context.full_stores[storage] = list(stores.values())
    return context.full_stores[storage]


def _run_sized_job(context, job, interface, storage, factor, store):
    def prepare_input(write, *arguments):
        return context.upload_to(storage, context.get_input(write, *arguments)[0])

    if job == "layout":
        scans = prepare_input(
            inputs.write_small_scans, 1, factor * context.scale_size(_SCANS, 2), 560
        )
        settings = {"scans": f"{scans}/scans"}
    elif job == "align":
        settings = inputs.get_news_locations(
            prepare_input(inputs.write_tables, factor * context.scale_size(_DAYS))
        )
    else:
        sizes = factor * context.scale_size(_SUBJECTS), factor * context.scale_size(_SOURCES, 100)
        data = prepare_input(inputs.write_collection, *sizes)
        name, file = (
            ("examples", "examples.jsonl") if job == "train" else ("subjects", "subjects.txt")
        )
        settings = {name: f"{data}/{file}", "sources": f"{data}/sources"}
    return run_job(context, job, interface, **settings, out=store)
