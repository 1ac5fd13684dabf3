"""Era finding on generated titles that nothing was tuned on: python -m benchmarks.eras"""

import tempfile
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path

from backnumber import run_layout
from backnumber.engine.cluster.lifecycle import Cluster
from backnumber.synthetic import list_issue_dates, write_issues
from tests.generators.random_titles import generate_title

# Titles, years, issues a year, redesigns and changes of scanner.
SERIES = [(10, 70, 1, 4, 3), (3, 4, 365, 3, 3), (1, 200, 52, 7, 8), (5, 40, 6, 0, 4)]


def score_series(
    cluster, directory, first_seed, count, years, issues_per_year, redesigns, scanners
):
    end = date(1799 + years, 12, 31)
    titles = [
        generate_title(seed, date(1800, 1, 1), end, redesigns, scanners)
        for seed in range(first_seed, first_seed + count)
    ]
    expected, futures = {}, []
    for title in titles:
        days = list_issue_dates(title, issues_per_year)
        for start, design in title.designs:
            expected[title.name, min(day for day in days if day >= start)] = design.columns
        for half in (days[::2], days[1::2]):
            futures.append(
                cluster.client.submit(partial(write_issues, directory / "in", title, half))
            )
    cluster.client.gather(futures)
    eras = run_layout(directory / "in", directory / "out", scheduler=cluster.address).eras
    actual = {(era["title"], era["start"]): era["columns"] for era in eras.to_pylist()}
    matched = actual.keys() & expected.keys()
    return [
        f"{len(matched) - count} of {len(expected) - count}",
        len(actual) - len(matched),
        f"{sum(actual[era] == expected[era] for era in matched)} of {len(matched)}",
    ]


def main():
    print("| Titles | Years | Issues a year | Dated to the issue | False | Columns right |")
    print("|---|---|---|---|---|---|")
    with closing(Cluster()) as cluster:
        for index, series in enumerate(SERIES):
            with tempfile.TemporaryDirectory() as directory:
                cells = [
                    *series[:3],
                    *score_series(cluster, Path(directory), 500 + 100 * index, *series),
                ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
