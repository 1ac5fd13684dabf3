"""φ(e), the paper's features of an excerpt, and the cosine between excerpts.

Stemmed unigrams and bigrams, each word's first position, and the first one and two words are
hashed into a fixed number of columns. Counts of words, sentences, "?", "!", dates, numbers,
pronouns, proper nouns, title words and similar candidates have columns of their own.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.arrays import Floats, Integers
from backnumber.text.words import UNSPACED, count_words, extract_stems

WIDTH = 1 << 18
# The cosine above which (x + x′) · cosine ≤ 1 keeps two excerpts apart.
SIMILAR = 0.5
_MONTHS = "January February March April May June July August September October November December"
_PRONOUNS = "i me my we us our you your he him his she her it its they them their"
_DATE_WORDS, _PRONOUN_WORDS = frozenset(_MONTHS.split()), frozenset(_PRONOUNS.split())
_SENTENCE_END = re.compile(r"[.!?](?!\S)|[。！？]")
_NUMBER = re.compile(r"\d[\d,.]*")
_YEAR = re.compile(r"(?:1\d|20)\d\d[,.]?")
_PROPER_NOUN = re.compile(r" (?<=[^.!?] )[A-Z]")
_JAPANESE_PRONOUN = re.compile("[こそあ]れ|彼|私")
_KATAKANA = re.compile("[ァ-ヺー]{2,}")


class Features(NamedTuple):
    """A sparse matrix with a row for each excerpt. A column may repeat in a row, and adds up."""

    starts: Integers  # of the rows, and the end of the last
    columns: NDArray[np.int32]
    values: NDArray[np.float16]

    def scores(self, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """φ(e) · w for every excerpt."""
        return np.add.reduceat(weights.take(self.columns) * self.values, self.starts[:-1])

    def add_to(self, weights: NDArray[np.float32], excerpt: int, sign: int) -> None:
        """w ± φ(e), in place."""
        row = slice(self.starts[excerpt], self.starts[excerpt + 1])
        np.add.at(weights, self.columns[row], sign * self.values[row].astype(np.float32))


def describe(subject: str, texts: Sequence[str]) -> tuple[Features, Floats]:
    """The features of the texts, and the cosines of their counts of stems."""
    stemmed = [extract_stems(text) for text in texts]
    vocabulary = {word: index for index, word in enumerate(dict.fromkeys(chain(*stemmed)))}
    lengths = np.array([len(each) for each in stemmed], np.int64)
    words = np.array([vocabulary[word] for word in chain(*stemmed)], np.int64)
    rows = np.repeat(np.arange(len(texts)), lengths)
    _, first, counts = np.unique(
        rows * len(vocabulary) + words, return_index=True, return_counts=True
    )
    cosines = _cosines(rows[first], words[first], counts, len(texts))

    hashes = np.array([_hash(word) for word in vocabulary], np.int64)[words]
    positions = (np.arange(len(words)) - (lengths.cumsum() - lengths)[rows]) / lengths[rows]
    joined = rows[1:] == rows[:-1]
    title = set(extract_stems(subject))
    tallies = [
        [*_tallies(text), sum(map(title.__contains__, its_stems)), similar]
        for text, its_stems, similar in zip(
            texts, stemmed, (cosines > SIMILAR).sum(axis=1) - 1, strict=True
        )
    ]
    # Logarithms, or the count of words would drown every other feature.
    tallied = np.log1p(np.array(tallies, np.float64).ravel())
    own = len(tallies[0]) if texts else 1
    openings = np.array([_openings(*pair) for pair in zip(texts, stemmed, strict=True)], np.int64)

    def hashed(keys: Integers) -> Integers:
        return own + keys % (WIDTH - own)

    groups = [
        (*np.divmod(np.arange(len(tallied)), own), tallied),
        (rows[first], hashed(hashes[first]), np.log2(1 + counts)),
        (rows[first], hashed(hashes[first] * 31 + 1), positions[first]),
        (rows[1:][joined], hashed(hashes[:-1] * 1_000_003 + hashes[1:])[joined], None),
        (np.arange(openings.size) // 2, hashed(openings.ravel()), None),
    ]
    every_row = np.concatenate([group[0] for group in groups])
    order = np.argsort(every_row, kind="stable")
    columns = np.concatenate([group[1] for group in groups])
    values = np.concatenate([np.ones(len(at)) if v is None else v for at, _, v in groups])
    starts = np.searchsorted(every_row[order], np.arange(len(texts) + 1))
    features = Features(starts, columns[order].astype(np.int32), values[order].astype(np.float16))
    return features, cosines


def _cosines(rows: Integers, words: Integers, counts: Integers, height: int) -> Floats:
    # Only words that two texts share add to a product, and they are few.
    shared = np.bincount(words)[words] > 1
    kept, columns = np.unique(words[shared], return_inverse=True)
    matrix = np.zeros((height, len(kept)), np.float32)
    matrix[rows[shared], columns] = counts[shared]
    # Sums of small integers are exact in any order, so every machine finds the same conflicts.
    squares = np.maximum(np.bincount(rows, counts**2, height), 1)
    cosines: Floats = (matrix @ matrix.T) / np.sqrt(np.outer(squares, squares))
    np.fill_diagonal(cosines, 1.0)
    return cosines


def _tallies(text: str) -> list[int]:
    numbers = _NUMBER.findall(text)
    pronouns = sum(map(_PRONOUN_WORDS.__contains__, text.lower().split()))
    proper_nouns = len(_PROPER_NOUN.findall(text))
    if not text.isascii():
        pronouns += len(_JAPANESE_PRONOUN.findall(text))
        proper_nouns += len(_KATAKANA.findall(text))
    return [
        count_words(text),
        len(_SENTENCE_END.findall(text)),
        text.count("?") + text.count("？"),
        text.count("!") + text.count("！"),
        sum(bool(_YEAR.fullmatch(n)) for n in numbers)
        + len(_DATE_WORDS.intersection(text.split())),
        len(numbers),
        pronouns,
        proper_nouns,
    ]


def _openings(text: str, its_stems: list[str]) -> list[int]:
    words = its_stems if UNSPACED.search(text[:20]) else text[:80].lower().split()
    return [_hash(f"first {count} {' '.join(words[:count])}") for count in (1, 2)]


def _hash(word: str) -> int:
    """Unlike hash(), the same in every process."""
    return crc32(word.encode(errors="replace"))
