"""What a story and an article share, in words."""

import re
from collections.abc import Collection, Iterator

from backnumber.align.algorithms.query import Query
from backnumber.align.algorithms.terms import KANJI
from backnumber.align.algorithms.window import Text
from backnumber.text.frequency import get_word_frequency

_KANJI_WORD = re.compile(f"[{KANJI}]{{2,4}}")
_KANJI_RUN = re.compile(f"[{KANJI}]+")
_COMMON = 1.5e-3


def matched_words(query: Query, article: Text) -> dict[str, str]:
    """The story's words that the article has, and how the article writes them.

    Neighbouring words that the article has together are one, since names are often cut apart.
    """
    plain = [word for word in query.terms.words if word in article.whole]
    found = abbreviated(query, article, plain)
    runs = _runs(query.text, [word for word in plain if word[0] != " "])
    for word in [*(run for run in runs if run in article.whole), *plain]:
        # As evidence, one character or a word such as "the" would only distract.
        if len(word) > 1 and get_word_frequency(word) < _COMMON:
            found[word] = word
    whole = [word for word in found if not any(word != other and word in other for other in found)]
    return {word: found[word] for word in sorted(whole, key=query.text.find)}


def _runs(text: str, words: list[str]) -> Iterator[str]:
    """The stretches of a text that are made of these words, the longest tried first."""
    longest_first = tuple(sorted(words, key=len, reverse=True))
    start = 0
    while start < len(text):
        end = start
        while text.startswith(longest_first, end):
            end += next(len(word) for word in longest_first if text.startswith(word, end))
        if end > start:
            yield text[start:end]
        start = end + 1


def stretches(query: Query, found: Collection[str]) -> list[list[str]]:
    """The story's pairs of characters that were found, in runs that overlap."""
    runs: list[list[str]] = []
    previous = ""
    for pair in query.terms.pairs:
        if pair in found:
            if previous[-1:] == pair[0] != " ":
                runs[-1].append(pair)
            else:
                runs.append([pair])
        previous = pair if pair in found else ""
    return runs


def abbreviated(query: Query, article: Text, matched: Collection[str]) -> dict[str, str]:
    """Words that one side shortens to their first characters, as 信金 for 信用金庫."""
    found = {}
    for word in query.terms.words:
        if word not in matched and (spelt := _spelt_out(word, article.opening)):
            found[word] = spelt
    for first, second in query.terms.compounds:
        if min(len(first), len(second)) > 1:
            size = 1 if _KANJI_WORD.match(first) else 2
            short = first[:size] + second[: 1 if _KANJI_WORD.match(second) else 2]
            if short != first and short in article.opening:
                found |= {word: short for word in (first, second) if word not in matched}
    return found


def _spelt_out(word: str, text: str) -> str:
    """Kanji in the text that have the word's in order, with at most three between any two."""
    if word[0] in text and _KANJI_WORD.fullmatch(word) and all(kanji in text for kanji in word):
        # A pattern is costly to compile, so only for a run that may match.
        for run in filter(set(word).issubset, _KANJI_RUN.findall(text)):
            if match := re.search(".{0,3}?".join(word), run):
                return match[0]
    return ""
