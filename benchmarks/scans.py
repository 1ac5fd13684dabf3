"""Full-size scans beside their peers, and what storage, workers and settings change."""

import os
import shutil
import sys
from datetime import date
from functools import cache
from itertools import cycle

import numpy as np
import psutil
from sklearn.decomposition import PCA

from backnumber.layout.algorithms.arrays import PAGE_SHAPE
from backnumber.layout.algorithms.eigenpages import eigenpages
from backnumber.synthetic import render_page
from benchmarks import inputs
from benchmarks.context import STORAGES
from benchmarks.jobs import WORKERS, run_job
from benchmarks.measure import Growth, get_growth_columns, measure_command, measure_min_time
from benchmarks.s3_reads import record_reads
from benchmarks.tables import format_percent, print_header, print_row, report_failure

# A name, and the pages of a small and a large run: ours, ours for S3, and each peer's.
# Our small run is longer than the driver's imports, or idle cores would hide them there alone.
KINDS = {
    "jp2": ("JP2", (730, 7305), (425, 1155), {"Pillow at reduce=3": 600, "plain Pillow": 24}),
    "jpg": ("JPEG", (243, 2191), (243, 730), {"dask-image": 120, "bare draft": 1000}),
    "tif": ("Group 4 TIFF", (243, 2191), None, {"bare pyvips": 1000}),
    "pdf": ("PDF", (243, 1461), None, {"bare pypdfium2": 600}),
}
_CHANGES = {
    "unchanged": {},
    "`--eras 2`": {"eras": 2},
    "`--period month`": {"period": "month"},
    "`--method paper`": {"method": "paper"},
}


def run(context):
    @cache
    def build_archive(kind, days, pages_per_day=1, copy_file=os.symlink):
        pool = [
            path.resolve()
            for path in context.options.originals
            if inputs.get_scan_kind(path) == kind
        ]
        if not pool:
            height = min(
                context.scale_size(60_000, 600), 6000
            )  # less only in a trial of the command
            pool = sorted(context.get_input(inputs.write_pool, kind, height)[0].iterdir())
        (directory := context.create_location()).mkdir()
        for day, original in zip(inputs.list_days(date(1920, 1, 1), days), cycle(pool)):
            for page in range(1, pages_per_day + 1):
                copy_file(original, directory / f"Herald-{day}-a-p{page:04}.{kind}")
        os.sync()  # or the writing would be timed with the next run
        return directory

    @cache
    def measure_layout(kind, workers=WORKERS):
        """Also gives the settings of each run, by its pages."""
        settings = {}

        def run_once(pages):
            settings[pages] = {
                "workers": workers,
                "scans": build_archive(kind, pages),
                "out": context.create_location(),
            }
            return run_job(context, "layout", **settings[pages])

        small, large = KINDS[kind][1]
        return Growth.measure(
            run_once, context.scale_size(small, 2), context.scale_size(large, 6)
        ), settings

    with report_failure("Warming the caches"):
        run_job(context, "layout", scans=build_archive("jpg", 2), out=context.create_location())
    _compare_with_peers(context, build_archive, measure_layout)
    _measure_reruns(context, measure_layout)
    _measure_pca(context)
    _measure_one_worker(measure_layout)
    _measure_s3(context, build_archive)
    _count_s3_reads(context, build_archive)


def _compare_with_peers(context, build_archive, measure_layout):
    print_header(
        "The whole command. Ratios are of the time for an added page.",
        *("Run", *get_growth_columns("page"), "Decoder's share of CPU", "Of added CPU"),
        *("Peer's time / ours", "Ours / peer's"),
    )
    for kind, (name, _, _, peers) in KINDS.items():
        with report_failure(name):
            _, small, large = growth = measure_layout(kind)[0]
            added = format_percent(
                large.decoder_seconds - small.decoder_seconds, large.cpu_seconds - small.cpu_seconds
            )
            share = format_percent(large.decoder_seconds, large.cpu_seconds)
            print_row(f"**{name}**", *growth.cells, share, added, None, None)
            for peer, pages in peers.items():

                def run_once(count, peer=peer, kind=kind):
                    program = [sys.executable, "-m", "benchmarks.peers", peer]
                    return measure_command([*program, build_archive(kind, count), WORKERS])

                with report_failure(peer):
                    run_once(2)  # to warm the caches
                    peer_growth = Growth.measure(
                        run_once, context.scale_size(4, 2), context.scale_size(pages, 6)
                    )
                    ratio = peer_growth.seconds_per_item / growth.seconds_per_item
                    print_row(peer, *peer_growth.cells, None, None, ratio, 1 / ratio)


def _measure_reruns(context, measure_layout):
    print_header(
        "On a copy of each first run's store.",
        *("Run", *get_growth_columns("page"), "Share of the first run's time for an added page"),
    )
    for kind in ("jp2", "jpg"):
        for label, change in _CHANGES.items():
            with report_failure(label := f"{KINDS[kind][0]}, {label}"):
                first, settings = measure_layout(kind)

                def run_once(pages, settings=settings, change=change):
                    copy = shutil.copytree(settings[pages]["out"], context.create_location())
                    measurement = run_job(
                        context, "layout", **settings[pages] | change | {"out": copy}
                    )
                    shutil.rmtree(copy)
                    return measurement

                rerun = Growth.measure(run_once, *first.counts)
                print_row(
                    label, *rerun.cells, f"{rerun.seconds_per_item / first.seconds_per_item:.1%}"
                )


def _measure_one_worker(measure_layout):
    print_header("Against two workers.", "Run", *get_growth_columns("page"), "Times their time")
    with report_failure(label := "JP2, one worker"):
        growth = measure_layout("jp2", workers=1)[0]
        print_row(
            label,
            *growth.cells,
            growth.seconds_per_item / measure_layout("jp2")[0].seconds_per_item,
        )


def _measure_s3(context, build_archive):
    print_header(
        "Every scan is a copy of its own, on disk too. On S3 are both the scans and the store.",
        *("Run", *get_growth_columns("page"), "Times the disk's time", "Server's CPU a page, ms"),
    )
    for kind in ("jp2", "jpg"):
        name, _, (small, large), _ = KINDS[kind]
        counts, growths, server_ms = (
            (context.scale_size(small, 2), context.scale_size(large, 6)),
            [],
            [],
        )
        for storage in STORAGES:

            def run_once(pages, kind=kind, storage=storage, server_ms=server_ms):
                scans = context.upload_to(
                    storage, build_archive(kind, pages, copy_file=shutil.copyfile)
                )
                before = _get_server_cpu_seconds()
                measurement = run_job(
                    context, "layout", scans=scans, out=context.create_location(storage)
                )
                server_ms.append(1000 * (_get_server_cpu_seconds() - before) / pages)
                return measurement

            with report_failure(label := f"{name} on {storage}"):
                growths.append(growth := Growth.measure(run_once, *counts))
                print_row(
                    label,
                    *growth.cells,
                    growth.seconds_per_item / growths[0].seconds_per_item,
                    server_ms[-1],
                )


def _get_server_cpu_seconds():
    """Between runs, the servers are the only children."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def _count_s3_reads(context, build_archive):
    caption = "GET and HEAD requests for scans on S3, in issues of three pages."
    print_header(caption, "Scans", "Issues", "Reads for each front page", "Reads of inner pages")
    for kind in ("jp2", "jpg"):
        with report_failure(name := KINDS[kind][0]):
            days = context.scale_size(8, 2)
            scans, out = (
                context.upload_to("S3", build_archive(kind, days, 3)),
                context.create_location("S3"),
            )
            with record_reads(context.get_s3_port()) as paths:
                run_job(context, "layout", scans=scans, out=out)
            reads = [path for path in paths if "/Herald-19" in path and path.endswith(kind)]
            front_page_reads = sum("-p0001." in path for path in reads)
            print_row(name, days, front_page_reads / days, len(reads) - front_page_reads)


def _measure_pca(context):
    print_header(
        "PCA of a page for each of 200 years, in process.",
        *("scikit-learn's solver", "Its ms", "Our ms", "Its time / ours"),
        "Largest difference in a coordinate",
    )
    with report_failure("PCA"):
        title, years = (
            inputs.generate_titles(1)[0],
            range(1800, 1800 + min(context.scale_size(200, 12), 200)),
        )
        pages = [
            render_page(title, date(year, 6, 1), 320).resize(PAGE_SHAPE[::-1]) for year in years
        ]
        pages = np.stack([np.asarray(page).ravel() for page in pages])
        coordinates, seconds = (
            eigenpages(pages, 4).coordinates,
            measure_min_time(lambda: eigenpages(pages, 4)),
        )
        for solver in ("full", "auto"):

            def fit(solver=solver):
                return PCA(4, svd_solver=solver, random_state=0).fit_transform(pages / 255)

            peer_seconds, difference = (
                measure_min_time(fit),
                np.abs(np.abs(fit()) - np.abs(coordinates)).max(),
            )
            print_row(
                solver,
                1000 * peer_seconds,
                1000 * seconds,
                peer_seconds / seconds,
                f"{difference:.1e}",
            )
