from datetime import date, timedelta
from itertools import pairwise

import pytest

from backnumber.synthetic import GDL, JDG, render_page
from generators.random_titles import generate_title

START, END = date(1880, 5, 17), date(1910, 2, 3)


@pytest.mark.parametrize(
    ("title", "eras"),
    [
        (JDG, {1900: 6, 1916: 4, 1932: 4, 1965: 4, 1969: 4, 1992: 5, 1996: 6}),
        (GDL, {1900: 6, 1946: 7, 1967: 5, 1971: 6, 1974: 4, 1992: 5, 1996: 6}),
    ],
)
def test_swiss_titles_designs_match_published_eras(title, eras):
    actual = {day: design.columns for day, design in title.designs}
    assert actual == {date(year, 1, 1): columns for year, columns in eras.items()}
    for boundary in title.boundaries:
        assert title.get_design(boundary) != title.get_design(boundary - timedelta(1))


@pytest.mark.parametrize("title", [JDG, GDL])
def test_swiss_titles_gaps_and_scanner_changes_are_far_from_redesigns(title):
    events = [day for gap in title.gaps for day in gap] + [day for day, _ in title.scanners[1:]]
    assert all(abs(day - boundary).days > 730 for day in events for boundary in title.boundaries)


@pytest.mark.parametrize("seed", range(12))
def test_generate_title_any_seed_has_requested_changes_and_renders(seed):
    title = generate_title(seed, START, END, changes=seed % 5, scanner_changes=seed % 3)
    assert title == generate_title(seed, START, END, seed % 5, seed % 3)
    assert (len(title.boundaries), len(title.scanners) - 1) == (seed % 5, seed % 3)
    for (earlier, old), (later, new) in pairwise(title.designs):
        assert START <= earlier < later <= END
        assert (old.columns, old.masthead.span) != (new.columns, new.masthead.span)
    for day, _ in title.designs:
        darkest, lightest = render_page(title, day, 200 + 17 * seed).getextrema()
        assert lightest - darkest > 80


def test_generate_title_more_changes_than_days_raises():
    with pytest.raises(ValueError, match="too few days"):
        generate_title(0, START, START, changes=1, scanner_changes=0)
