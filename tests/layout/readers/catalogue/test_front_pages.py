import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.layout.readers.catalogue import NamingOptions, choose_front_pages
from backnumber.layout.readers.catalogue.directory import catalogue_directory


def choose_from_paths(paths, all_editions=False):
    return choose_from_entries(
        catalogue_directory("/data/herald", paths, {}, NamingOptions()), all_editions
    )


def choose_from_entries(entries, all_editions):
    issues, reasons = choose_front_pages(entries, all_editions)
    assert sorted([*reasons, *(i for copies in issues for i in copies)]) == [*range(len(entries))]
    return (
        [[entries[index].path for index in copies] for copies in issues],
        {entries[index].path: reason for index, reason in reasons.items()},
    )


@pytest.mark.parametrize(
    ("copies", "others"),
    [
        (
            ["19210304/p1.jp2", "1921-03-04.pdf", "HERALD-1921-03-04-a-p0001.tif"],
            ["19210304/p2.jpg"],
        ),
        (["jpg/19210304/s9.jpg", "tif/19210304/s9.tif"], ["jpg/19210304/s10.jpg"]),
        (["19210304.jpg", "19210304 (1).jpg", "herald 4 March 1921.png"], ["19210304_2.jpg"]),
        (["19210304 (1).jpg"], ["19210304 (2).jpg"]),
        (["19210304.tif", "thumbs/19210304.jpg"], ["19210304_p2.jpg"]),
        (["19210304_p0.jpg"], ["19210304_p1.jpg"]),
        (["0016_herald_19210304.jpg"], ["0017_herald_19210304.jpg"]),
    ],
)
def test_choose_front_pages_with_copies_ranks_best_first(copies, others):
    issues, reasons = choose_from_paths(others + copies[::-1])
    assert (issues, list(reasons)) == ([copies], others)


def test_choose_front_pages_with_only_page_two_selects_nothing():
    issues, reasons = choose_from_paths(["1921-03-04_p2.jpg"])
    assert not issues
    assert "front page is absent" in reasons["1921-03-04_p2.jpg"]


@pytest.mark.parametrize("template", ["Herald_1921-03-05_{}.jpg", "1921-03-05/{}.jpg"])
def test_choose_front_pages_with_sections_selects_only_a1(template):
    paths = [template.format(page) for page in ("A1", "A2", "B1", "F1")]
    for input_paths, expected in ((paths, [paths[:1]]), (paths[1:], [])):
        entries = catalogue_directory("/data/herald", input_paths, {}, NamingOptions())
        assert "section B" in entries[-2].reason
        assert (
            choose_from_entries([entry for entry in entries if not entry.status], False)[0]
            == expected
        )


def test_choose_front_pages_without_all_editions_skips_later_editions():
    paths = [f"1921-03-04/ed-{edition}/seq-1.jp2" for edition in (10, 2)]
    issues, reasons = choose_from_paths(paths)
    assert issues == [paths[1:]]
    assert "later edition" in reasons[paths[0]]
    assert choose_from_paths(paths, all_editions=True) == ([paths[1:], paths[:1]], {})


def test_choose_front_pages_with_duplicate_path_gives_one_issue():
    assert choose_from_paths(["1921-03-04.jpg"] * 2) == ([["1921-03-04.jpg"] * 2], {})


names = st.builds(
    "1921-03{}{}{}.{}".format,
    st.sampled_from(["", "-04", "-05"]),
    st.sampled_from(["", "_ed1", "_ed2"]),
    st.sampled_from(["", "_p1", "_p2", "_0016", "_0017", " (1)", " (2)"]),
    st.sampled_from(["jpg", "pdf", "tif"]),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(names, max_size=10, unique=True), st.booleans(), st.data())
def test_choose_front_pages_with_shuffled_entries_gives_same_result(paths, all_editions, data):
    entries = catalogue_directory("/data/herald", paths, {}, NamingOptions())
    shuffled = data.draw(st.permutations(entries))
    assert choose_from_entries(shuffled, all_editions) == choose_from_entries(entries, all_editions)
