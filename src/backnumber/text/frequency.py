"""Word frequencies in general language, from wordfreq."""

import re
from functools import cache

from backnumber.text.searchable import LETTER, normalize_for_search

_DEFAULT_FREQUENCY = 3e-7


def get_word_frequency(term: str) -> float:
    """Return the relative frequency of `term`, which is normalized for search."""
    return _load_frequencies().get(term, _DEFAULT_FREQUENCY)


@cache
def _load_frequencies() -> dict[str, float]:
    from wordfreq import get_frequency_dict

    frequencies = dict(get_frequency_dict("ja", "small"))
    for word, frequency in get_frequency_dict("en", "small").items():
        if re.fullmatch(f"[{LETTER}]+", word):
            term = normalize_for_search(word)
            frequencies[term] = frequencies.get(term, 0) + frequency
    return frequencies
