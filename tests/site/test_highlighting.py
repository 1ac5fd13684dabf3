import html
import random
import re

import pytest

from backnumber.site.highlighting import highlight_terms

FRAGMENTS = [*"地震市<>&\"' \n3🚢", "<mark>", "</mark>", "&amp;", "amp", "lt", "art", "party"]


def test_highlight_terms_random_input_only_adds_mark_elements():
    rng, marked_count = random.Random(0), 0
    for _ in range(2000):
        text = "".join(rng.choices(FRAGMENTS, k=rng.randrange(20)))
        terms = ["".join(rng.choices(FRAGMENTS, k=rng.randrange(3))) for _ in range(4)]
        markup = str(highlight_terms(text, terms))
        assert re.fullmatch(r"(?:[^<>]|<mark>[^<>]+</mark>)*", markup)
        assert html.unescape(re.sub("</?mark>", "", markup)) == text
        marked_count += "<mark>" in markup
    assert marked_count > 500


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("北浜信用金庫", ["北浜信", "信用"], "[北浜信用]金庫"),
        ("地震と地震", ["地震"], "[地震]と[地震]"),
        ("party art", ["art"], "party [art]"),
        ("30人と3人", ["3"], "30人と[3]人"),
    ],
)
def test_highlight_terms_marks_whole_words_only(text, terms, expected):
    assert (
        str(highlight_terms(text, terms)).replace("<mark>", "[").replace("</mark>", "]") == expected
    )
