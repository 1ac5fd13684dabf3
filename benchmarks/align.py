"""Alignment from saved HTML beside its peer, and from Parquet."""

import json
import os
import sys
from pathlib import Path

from benchmarks import inputs
from benchmarks.jobs import WORKERS, export_table, profile_cpu_shares, run_job
from benchmarks.measure import Growth, get_growth_columns, measure_command
from benchmarks.tables import print_header, print_row, report_failure

# The writer, its articles a day, and the days of the small, the large and the profiled run.
_FORMATS = {
    "Saved HTML": (inputs.write_pages, inputs.PAGES_PER_DAY, 6, 60, 8),
    "Parquet": (inputs.write_tables, inputs.ROWS_PER_DAY, 12, 182, 60),
}
_PEER, _PEER_DAYS = "trafilatura + fugashi + bm25s", (2, 8)
_SHARES = {
    "Reading pages": ["backnumber/formats/web/"],
    "Tokeniser": ["backnumber/text/tokens.py"],
    "Linking, tokeniser included": ["backnumber/align/method/"],
}


def run(context):
    print_header(
        "The whole command. The peer's threshold is tuned on the expected links, which favours it.",
        *("Run", *get_growth_columns("article"), "Link F1"),
        *("Times the peer's speed: whole large run", "For an added article"),
    )
    for cached, state in ((True, "in the page cache"), (False, "from disk")):
        with report_failure(label := f"Saved HTML {state}"):
            write, articles, small, large, _ = _FORMATS["Saved HTML"]
            peer, f1 = _measure_growth(context, _run_peer, write, articles, *_PEER_DAYS, cached)
            print_row(f"{_PEER}, {state}", *peer.cells, f1, None, None)
            ours, f1 = _measure_growth(
                context, _run_backnumber, write, articles, small, large, cached
            )
            print_row(
                label,
                *ours.cells,
                f1,
                _compute_throughput(ours) / _compute_throughput(peer),
                peer.seconds_per_item / ours.seconds_per_item,
            )
    with report_failure("Parquet"):
        ours, f1 = _measure_growth(context, _run_backnumber, *_FORMATS["Parquet"][:4], cached=True)
        print_row("Parquet", *ours.cells, f1, None, None)
    print_header("Shares of CPU, imports aside, in a separate run under py-spy.", "Run", *_SHARES)
    for label, (write, *_, days) in _FORMATS.items():
        with report_failure(label):
            news = inputs.get_news_locations(
                context.get_input(write, context.scale_size(days, 2))[0]
            )
            print_row(
                label,
                *profile_cpu_shares(
                    context, "align", _SHARES.values(), **news, out=context.create_location()
                ),
            )


def _measure_growth(context, link, write, articles, small, large, cached):
    def run_once(days):
        directory, expected_links = context.get_input(write, days)
        _set_page_cache(directory, cached)
        return link(context, directory, expected_links)

    days = context.scale_size(small), context.scale_size(large, context.scale_size(small) + 1)
    (first, _), (second, f1) = map(run_once, days)
    return Growth((days[0] * articles, days[1] * articles), first, second), f"{f1:.3f}"


def _set_page_cache(directory, cached):
    """Load or evict the files in `directory`: the page cache changes the time by a third."""
    for path in filter(Path.is_file, directory.rglob("*")):
        with path.open("rb") as file:
            if cached:
                file.read()
            elif hasattr(os, "posix_fadvise"):
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _compute_throughput(growth):
    return growth.counts[1] / growth.large.seconds


def _run_backnumber(context, directory, expected_links):
    measurement = run_job(
        context,
        "align",
        **inputs.get_news_locations(directory),
        out=(out := context.create_location()),
    )
    return measurement, inputs.compute_link_f1(expected_links, export_table(out, "links"))


def _run_peer(context, directory, expected_links):
    out = context.create_location()
    measurement = measure_command(
        [sys.executable, "-m", "benchmarks.align_peer", directory, WORKERS, out]
    )
    rows = sorted(map(json.loads, out.read_text().splitlines()), key=lambda link: -link["score"])
    return measurement, max(
        inputs.compute_link_f1(expected_links, rows[:link_count])
        for link_count in range(len(rows) + 1)
    )
