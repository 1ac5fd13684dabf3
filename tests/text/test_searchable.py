import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.text.searchable import find_original_spelling, normalize_for_search, normalize_nfkc
from backnumber.text.tokens import extract_nouns


@pytest.mark.parametrize(
    "spellings",
    [
        ["32人", "３２人", "三十二人", "三二人"],
        ["12,000円", "1万2000円", "一万二千円", "1.2万円"],
        ["3200株", "三千二百株"],
        ["ｶﾞｽ爆発", "ガス爆発"],
        ["ＮＨＫ", "NHK", "nhk"],
        ["アメリカの総理大臣", "米国の首相"],
        ["5パーセント", "５％", "五%"],
        ["Bridge closed", "bridges closing"],
    ],
)
def test_normalize_for_search_with_equivalent_spellings_gives_one_result(spellings):
    assert len(set(map(normalize_for_search, spellings))) == 1


def test_normalize_for_search_with_name_or_longer_word_prevents_partial_match():
    assert normalize_for_search("千葉と九州") == "千葉と九州"
    assert normalize_for_search("3人") not in normalize_for_search("13人")
    assert normalize_for_search("art") not in normalize_for_search("party")


def test_find_original_spelling_with_normalized_term_returns_original_spelling():
    text = "ｶﾞｽ漏れで三十二人が避難"
    assert [
        find_original_spelling(text, normalize_for_search(term)) for term in ("ガス", "32人")
    ] == [
        "ｶﾞｽ",
        "三十二人",
    ]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ｶﾞ㈱ß1,.万十人 アメリカa\n\0", min_size=1, max_size=30))
def test_find_original_spelling_with_whole_text_returns_it_unchanged(text):
    assert find_original_spelling(text, normalize_for_search(text)) == text


def test_extract_nouns_with_nul_reads_past_it():
    assert extract_nouns("港\0火事") == ["港", "火事"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.text(st.sampled_from("かカｶﾞ\u3099\u0301\u0323e漢㈱１ᄀ\u1161、】ーヿゟ") | st.characters())
)
def test_normalize_nfkc_with_any_text_equals_unicodedata(text):
    assert normalize_nfkc(text) == unicodedata.normalize("NFKC", text)
