import random

import pytest

from backnumber.site.downloads import decode_data_script
from backnumber.site.search.blocks import build_document, encode_block
from backnumber.site.search.bloom_filter import build_filter, hash_literals, might_contain
from backnumber.site.search.terms import normalize_text, parse_query

FRAGMENTS = [
    *"地震市のがｶﾞＡ３30éÉßΣσİ𠮷🚢…㈱.*\\(\u0301\u3099\0 \n\u3000",
    *("ferry ", "Ferries", " halted", "ing", "s", "Zürich", "москва"),
]


def might_match(bloom_filter, terms):
    return might_contain(
        bloom_filter, hash_literals(literal for term in terms for literal in term.literals)
    )


@pytest.mark.parametrize("length", [1, 3, 40, 3000])
def test_bloom_filter_has_no_false_negatives(length):
    rng, match_count = random.Random(length), 0
    for _ in range(25):
        title, text = ("".join(rng.choices(FRAGMENTS, k=count)) for count in (2, length))
        _, bloom_filter = encode_block([build_document("article", "a", title, [text], "")])
        full_text = f"{title}\n{text}"
        normalized = normalize_text(full_text)
        for _ in range(30):
            start = rng.choice([0, rng.randrange(len(full_text)), max(0, len(full_text) - 3)])
            substring = full_text[start : start + rng.randint(1, 12)]
            terms = parse_query(rng.choice(["{}", '"{}"', "{}s"]).format(substring))
            if terms and all(term.pattern.search(normalized) for term in terms):
                match_count += 1
                assert might_match(bloom_filter, terms), (full_text, substring)
    assert match_count > 200


@pytest.mark.parametrize("word_length", [2, 3, 4])
def test_bloom_filter_has_few_false_positives(word_length):
    rng, kanji = random.Random(word_length), [chr(code) for code in range(0x5000, 0x5400)]
    words = ["".join(rng.choices(kanji, k=word_length)) for _ in range(2300)]
    text = "の".join(rng.choices(words[:2000], k=10_000))
    bloom_filter = build_filter(text)
    assert (
        sum(
            might_match(bloom_filter, parse_query(word))
            for word in words[2000:]
            if word not in text
        )
        < 30
    )


def test_encode_block_round_trips_documents():
    documents = [build_document("story", "__proto__", ")</script>", ["\u2028🚢", None, '"'], "a#b")]
    assert decode_data_script(encode_block(documents)[0]) == documents
