"""The published score."""

from collections import Counter
from collections.abc import Sequence

from backnumber.text.tokens import extract_nouns

THRESHOLD = 100.0
# The weight of a word in a TV title, by the part of the article that holds it: headline, captions,
# lead, rest. In other telops it is half. These values are our choice.
WEIGHTS = (8, 4, 4, 2)


def story_words(title: str, others: Sequence[str]) -> dict[str, float]:
    """Each noun's frequency, with the other telops' at half."""
    words: dict[str, float] = dict(Counter(extract_nouns(title)))
    for word in extract_nouns("\n".join(others)):
        words[word] = words.get(word, 0) + 0.5
    return words


def article_words(parts: Sequence[str]) -> Counter[str]:
    """Each noun's frequency, weighted by its place."""
    words: Counter[str] = Counter()
    for weight, part in zip(WEIGHTS, parts, strict=True):
        words.update({word: weight * count for word, count in Counter(extract_nouns(part)).items()})
    return words


def reliability(story: dict[str, float], article: Counter[str]) -> float:
    """Σ over words k and places i, j of w(i,j) · f_paper(i,k) · f_TV(j,k) · length(k)."""
    return sum(count * article[word] * len(word) for word, count in story.items())
