"""Training, and writing once the sources are indexed."""

import shutil

from benchmarks import inputs
from benchmarks.jobs import export_table, profile_cpu_shares, run_job
from benchmarks.measure import COLUMNS, Growth, get_growth_columns
from benchmarks.tables import print_header, print_row, report_failure

_SHARES = {
    "Solver": ["backnumber/overview/method/solver.py"],
    "Words and sentences": ["backnumber/text/"],
    "Index": ["backnumber/overview/index.py"],
    "All of the method": ["backnumber/overview/method/"],
}


def run(context):
    if data := context.options.overview_data:
        data, sources = data.resolve(), data.resolve() / "sources.jsonl"
    else:
        data = context.get_input(
            inputs.write_collection, context.scale_size(300, 4), context.scale_size(6000, 400)
        )[0]
        sources = data / "sources"
    subjects = [line for line in (data / "subjects.txt").read_text().splitlines() if line.strip()]
    trained_store, stores = context.create_location(), []

    def build_write_settings(count):
        (subjects_file := context.create_location().with_suffix(".txt")).write_text(
            "\n".join(subjects[:count])
        )
        stores.append(shutil.copytree(trained_store, context.create_location()))
        return {"subjects": subjects_file, "sources": sources, "out": stores[-1]}

    print_header("Training, which indexes the sources.", "Run", *COLUMNS)
    training = run_job(
        context, "train", examples=data / "examples.jsonl", sources=sources, out=trained_store
    )
    print_row("Train", *training.cells)
    print_header(
        "Writing, site included, after indexing.",
        *("Run", *get_growth_columns("subject"), "Articles"),
        *("Subjects a second: whole large run", "Added subjects a second"),
    )
    with report_failure("Write"):
        counts = max(len(subjects) // 10, 1), len(subjects)
        growth = Growth.measure(
            lambda count: run_job(context, "write", **build_write_settings(count)), *counts
        )
        speeds = len(subjects) / growth.large.seconds, 1 / growth.seconds_per_item
        print_row("Write", *growth.cells, count_articles(stores[-1]), *speeds)
    print_header("Shares of CPU, imports aside, in a separate run under py-spy.", "Run", *_SHARES)
    with report_failure("Write"):
        print_row(
            "Write",
            *profile_cpu_shares(context, "write", _SHARES.values(), **build_write_settings(150)),
        )


def count_articles(store):
    return sum(bool(subject["words"]) for subject in export_table(store, "subjects"))
