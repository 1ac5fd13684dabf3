from datetime import date
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from backnumber.layout.algorithms.describe import gap_before
from backnumber.layout.algorithms.eras import Series, era_starts, threshold_starts
from backnumber.layout.algorithms.normalise import normalise
from backnumber.layout.algorithms.signature import WEIGHTS, features, signature
from backnumber.synthetic import GDL, JDG, list_issue_dates, render_page
from generators.random_titles import generate_title


@cache
def signed(title, day):
    return signature(normalise(np.asarray(render_page(title, day, 400))).page)


def starts(days, signatures, **options):
    series = Series(np.asarray(days), lambda start, stop: signatures[start:stop])
    return era_starts(series, **options)


def boundaries(title, issues_a_year, **options):
    days = list_issue_dates(title, issues_a_year)
    signatures = np.array([signed(title, day) for day in days])
    found = starts([day.toordinal() for day in days], signatures, **options)
    expected = [min(day for day in days if day >= change) for change in title.boundaries]
    return [days[start] for start in found[1:]], expected


def drawn_from_designs(years, lengths):
    """A long series, quickly: each era's pages are drawn from fifty of its design."""
    random = np.random.default_rng(0)
    pools = [
        np.array([signed(JDG, date(y, 1 + n // 5, 1 + n % 5)) for n in range(50)]) for y in years
    ]
    return np.concatenate(
        [p[random.integers(50, size=n)] for p, n in zip(pools, lengths, strict=True)]
    )


@pytest.mark.parametrize("title", [JDG, GDL], ids=lambda title: title.name)
def test_one_page_a_year_is_enough(title):
    found, expected = boundaries(title, 1)
    assert found == expected


@pytest.mark.parametrize("seed", range(200, 206))
def test_redesigns_are_found_and_changes_of_scanner_are_not(seed):
    found, expected = boundaries(
        generate_title(seed, date(1900, 1, 1), date(1939, 12, 31), 3, 3), 3
    )
    assert found == expected


def test_four_daily_years_are_dated_to_the_day():
    found, expected = boundaries(generate_title(7, date(1900, 1, 1), date(1903, 12, 31), 2, 2), 365)
    assert found == expected


def test_a_title_that_never_changes_has_one_era():
    assert boundaries(generate_title(9, date(1900, 1, 1), date(1998, 12, 31), 0, 4), 3) == ([], [])


def test_a_dense_century_gets_no_more_cuts_than_it_has_changes():
    lengths = [9001, 5003, 7000, 6002, 411, 8007, 1234]
    pages = drawn_from_designs([1905, 1920, 1935, 1960, 1966, 1980, 1993], lengths)
    # The fourth run differs from the third only in its scanner.
    expected = np.delete(np.cumsum([0, *lengths[:-1]]), 3).tolist()
    assert starts(np.arange(len(pages)), pages) == expected


def test_a_week_of_special_issues_is_no_era():
    pages = drawn_from_designs([1905, 1993, 1905], [400, 7, 400])
    assert starts(np.arange(len(pages)), pages) == [0]


def test_a_week_sampled_from_each_decade_has_eras():
    pages = drawn_from_designs([1905, 1920, 1993], [6, 6, 6])
    assert starts([3650 * (n // 6) + n % 6 for n in range(18)], pages) == [0, 6, 12]


@pytest.mark.parametrize("pages", [1, 2, 3, 6])
def test_a_few_days_are_one_era(pages):
    assert starts(np.arange(pages), drawn_from_designs([1905, 1993], [3, 3])[:pages]) == [0]


@pytest.mark.parametrize("count", [1, 3, 7, 12])
def test_a_given_count_is_met_by_the_real_boundaries_first(count):
    found, expected = boundaries(JDG, 1, count=count)
    assert len(found) == count - 1
    assert set(found) <= set(expected) if count <= 7 else set(found) >= set(expected)


def test_the_paper_cuts_where_the_distance_passes_the_threshold():
    distances = [1.0, 9.0, 2.0, 5.0, 1.0]
    assert threshold_starts(distances, threshold=4) == ([0, 2, 4], 4)
    assert threshold_starts(distances, count=2)[0] == [0, 2]


def test_a_gap_is_long_for_its_own_series():
    assert gap_before(np.r_[0:30, 90:120], 30) == 61
    assert gap_before(np.arange(20) * 365, 10) is None


def test_the_best_cut_leaves_the_least_distance_to_each_sides_mean():
    random = np.random.default_rng(0)
    signatures = drawn_from_designs([1905, 1993], [30, 30])
    days = np.cumsum(random.integers(0, 3, len(signatures)))
    series = Series(days, lambda start, stop: signatures[start:stop])

    def distance(*blocks):
        sides = (features(signatures[a:b]) for a, b in pairwise(series.edges[list(blocks)]))
        return sum(((side - side.mean(axis=0)) ** 2 @ WEIGHTS).sum() for side in sides)

    for _ in range(30):
        earlier = random.integers(len(series.edges) - 2)
        later = random.integers(earlier + 2, len(series.edges))
        least = min(distance(earlier, cut, later) for cut in range(earlier + 1, later))
        assert distance(earlier, series.best_cut(earlier, later), later) == pytest.approx(least)
