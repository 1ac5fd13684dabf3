"""Any number of invented islands and of sources, for measuring how the overview job scales."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import isqrt
from pathlib import Path

import numpy as np

_SOURCES_PER_FILE = 10_000
_SOURCES_PER_SUBJECT = 5
_MENTIONING_SHARE = 0.05
_SECTIONS = {
    "Geography": "coast cliffs hill bay granite shore climate ridge beach river valley area",
    "History": "century settled founded castle war monks estate siege built raid chapel ancient",
    "Economy": "fishing industry employs income tourism farming exports trade jobs market wool",
    "Transport": "ferry road pier bus crossing harbour airstrip flights route sails bridge port",
    "Wildlife": "birds seals nest breeding otters species colonies deer geese orchids whales",
}
_STOP_WORDS = "the of and in with from near for on by"
# A sentence after its first word: t is a section word, s a stop word, r a rare word.
_SENTENCE_PATTERN = "rtsrtstrstsrt"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_OTHER_KINDS = ("ship", "village", "company", "festival", "river", "school")


def write_overview_collection(
    directory: Path, subjects: int, sources: int, examples: int = 40
) -> None:
    """Write `examples.jsonl`, `subjects.txt` and `sources/*.jsonl`, the same each time.

    Each subject and example has five sources, if there are enough, shuffled among the others.
    """
    random = np.random.default_rng(0)
    islands = [_get_island_name(number) for number in range(examples + subjects)]
    # Heaps' law: a vocabulary grows as the root of the length of the text.
    paragraphs = _ParagraphGenerator(random, vocabulary=300 * isqrt(sources) + 1000)
    (directory / "sources").mkdir(parents=True, exist_ok=True)
    (directory / "subjects.txt").write_text("".join(f"{name}\n" for name in islands[examples:]))
    _write_jsonl(
        directory / "examples.jsonl",
        (_generate_example(name, paragraphs) for name in islands[:examples]),
    )
    rows = _generate_sources(random, islands, sources, paragraphs)
    for number, _ in enumerate(range(0, sources, _SOURCES_PER_FILE)):
        _write_jsonl(directory / "sources" / f"{number:04}.jsonl", islice(rows, _SOURCES_PER_FILE))


class _ParagraphGenerator:
    """Two sentences each, of words drawn by Zipf's law and from a section's word list."""

    def __init__(self, random: np.random.Generator, vocabulary: int) -> None:
        self._random = random
        self._rare_words = np.array([_encode_word(number) for number in range(vocabulary)], object)
        self._sentences = {
            heading: self._generate_sentences(words) for heading, words in _SECTIONS.items()
        }

    def generate_paragraph(self, heading: str, name: str) -> str:
        sentences = self._sentences[heading]
        return f"{name} has {next(sentences)}. A {next(sentences)} is known."

    def _generate_sentences(self, section_words: str, batch_size: int = 2000) -> Iterator[str]:
        common = {"t": section_words.split(), "s": _STOP_WORDS.split()}
        while True:
            columns = [
                self._random.choice(np.array(common[kind], object), batch_size)
                if kind in common
                else self._rare_words[
                    (len(self._rare_words) ** self._random.random(batch_size)).astype(int) - 1
                ]
                for kind in _SENTENCE_PATTERN
            ]
            yield from map(" ".join, np.column_stack(columns).tolist())


def _generate_example(name: str, paragraphs: _ParagraphGenerator) -> dict[str, object]:
    sections = [
        {
            "heading": heading,
            "text": " ".join(paragraphs.generate_paragraph(heading, name) for _ in range(3)),
        }
        for heading in _SECTIONS
    ]
    return {"title": name, "lead": f"{name} is an island.", "sections": sections}


def _generate_sources(
    random: np.random.Generator, islands: Sequence[str], count: int, paragraphs: _ParagraphGenerator
) -> Iterator[dict[str, object]]:
    island_source_count = _SOURCES_PER_SUBJECT * len(islands)
    for row, number in enumerate(random.permutation(count).tolist()):
        if number < island_source_count:
            name, kind = islands[number % len(islands)], "remote island"
        else:
            name, kind = _get_island_name(number), _OTHER_KINDS[number % len(_OTHER_KINDS)]
        text = [f"{name} is a {kind} in the north."]
        text += [paragraphs.generate_paragraph(heading, name) for heading in _SECTIONS]
        del text[1 + row % len(_SECTIONS)]
        if number >= island_source_count and islands and random.random() < _MENTIONING_SHARE:
            text.append(f"Visitors often come to it from {islands[number % len(islands)]}.")
        url = f"https://example.org/{row}"
        yield {"id": f"s{row}", "title": name, "url": url, "text": "\n\n".join(text)}


def _encode_word(number: int) -> str:
    """The number's digits as syllables, at least two, so that no two words are the same."""
    number, word = number + len(_SYLLABLES), ""
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def _get_island_name(number: int) -> str:
    return f"{_encode_word(number).title()}holm"


def _write_jsonl(file: Path, rows: Iterable[dict[str, object]]) -> None:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
