"""The paper's learner (Sauper and Barzilay, 2009): a perceptron with the ILP in its loop.

Each topic j ranks its candidates by φ(e) · wⱼ, and the ILP chooses one excerpt a topic from the
ranks. In training the example's own section sⱼ joins the candidates, and a choice eⱼ that is not
nearly sⱼ updates  wⱼ += φ(sⱼ) − φ(eⱼ).
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.arrays import Integers, Mask
from backnumber.overview.algorithms.baseline_features import SIMILAR, WIDTH, Features, describe
from backnumber.overview.algorithms.baseline_selection import Ranking, select_by_rank
from backnumber.overview.algorithms.solver import Solution
from backnumber.overview.readers.records import Source
from backnumber.text.sentences import is_complete_sentence, split_sentences
from backnumber.text.words import count_words

EXCERPTS_A_PAGE = 6
MAX_ROUNDS = 10
# A choice with this cosine to the example's own section counts as right.
NEARLY_GOLD = 0.8

Weights = NDArray[np.float32]  # topics × WIDTH


class Passage(NamedTuple):
    source: int  # its place in the subject's list of sources
    start: int
    end: int
    text: str


class Lesson(NamedTuple):
    subject: str
    candidates: list[list[Passage]]  # by topic, in the order of the search
    gold: list[str | None]  # by topic, the example's own section


class Encoded(NamedTuple):
    """A lesson as arrays. Its excerpts are the distinct texts, which topics may share."""

    features: Features
    conflicts: Mask  # excerpts × excerpts
    candidates: list[Integers]  # by topic; the gold is last, so that a tie goes against it
    gold: Integers  # by topic, or -1
    right: Mask  # topics × excerpts


def passages(
    sources: Sequence[Source], hits: Sequence[Sequence[int]], longest: int
) -> list[list[Passage]]:
    """For each topic, the six longest excerpts of each page that it hit, in reading order."""
    by_page = {}
    for page in set(chain(*hits)):
        text = sources[page].text
        spans = sorted(_excerpts(text, longest), key=lambda span: span[0] - span[1])
        by_page[page] = [Passage(page, a, b, text[a:b]) for a, b in sorted(spans[:EXCERPTS_A_PAGE])]
    return [[passage for page in pages for passage in by_page[page]] for pages in hits]


def encode(lesson: Lesson) -> Encoded:
    by_topic = [
        dict.fromkeys([*(_text(each) for each in found), *([_spaced(gold)] if gold else [])])
        for found, gold in zip(lesson.candidates, lesson.gold, strict=True)
    ]
    excerpts = {text: index for index, text in enumerate(dict.fromkeys(chain(*by_topic)))}
    features, cosines = describe(lesson.subject, list(excerpts))
    gold = np.array([excerpts[_spaced(text)] if text else -1 for text in lesson.gold], np.int64)
    right = np.ones((len(gold), len(excerpts)), np.bool_)  # without a gold, nothing is wrong
    right[gold >= 0] = cosines[gold[gold >= 0]] >= NEARLY_GOLD
    candidates = [np.array([excerpts[text] for text in texts], np.int64) for texts in by_topic]
    return Encoded(features, cosines > SIMILAR, candidates, gold, right)


def train(lessons: Sequence[Encoded], joint: bool = True, seed: int = 0) -> Weights:
    """With `joint` false each topic learns alone, from its top rank: the "disjoint" baseline."""
    weights = np.zeros((len(lessons[0].gold) if lessons else 0, WIDTH), np.float32)
    random = np.random.default_rng(seed)
    for _ in range(MAX_ROUNDS):
        mistakes = 0
        for index in random.permutation(len(lessons)):
            lesson = lessons[index]
            ranking = rank(lesson, weights)
            tops = [(order[0], topic) for topic, order in enumerate(ranking.orders) if len(order)]
            for excerpt, topic in select_by_rank(ranking).chosen if joint else tops:
                if not lesson.right[topic, excerpt]:
                    lesson.features.add_to(weights[topic], lesson.gold[topic], +1)
                    lesson.features.add_to(weights[topic], excerpt, -1)
                    mistakes += 1
        if not mistakes:
            break
    return weights


def rank(lesson: Encoded, weights: Weights | None) -> Ranking:
    """Without weights, the order of the search stands."""
    if weights is None:
        return Ranking(lesson.candidates, lesson.conflicts)
    orders = [
        found[np.argsort(-lesson.features.scores(its_weights)[found], kind="stable")]
        for found, its_weights in zip(lesson.candidates, weights, strict=True)
    ]
    return Ranking(orders, lesson.conflicts)


def choose(
    subject: str, candidates: list[list[Passage]], weights: Weights | None, joint: bool = True
) -> tuple[list[Passage | None], Solution]:
    """A passage or None for each topic. The solution's candidates index `candidates[topic]`.

    With `joint` false, topics may say the same thing, but still not in the very same words.
    """
    lesson = encode(Lesson(subject, candidates, [None] * len(candidates)))
    if not joint:
        lesson = lesson._replace(conflicts=np.eye(len(lesson.conflicts), dtype=np.bool_))
    solution = select_by_rank(rank(lesson, weights))
    texts = list(dict.fromkeys(map(_text, chain(*candidates))))
    places = {
        topic: [_text(each) for each in candidates[topic]].index(texts[excerpt])
        for excerpt, topic in solution.chosen
    }
    chosen = [found[places[t]] if t in places else None for t, found in enumerate(candidates)]
    return chosen, solution._replace(chosen=sorted((at, topic) for topic, at in places.items()))


def _excerpts(text: str, longest: int) -> Iterator[tuple[int, int]]:
    """Runs of whole sentences within a paragraph, each as long as `longest` words allow."""
    start, end, words, paragraph = 0, 0, 0, -1
    for sentence in split_sentences(text):
        written = text[sentence.start : sentence.end]
        length = count_words(written)
        usable = length <= longest and is_complete_sentence(written)
        if words and (not usable or sentence.paragraph != paragraph or words + length > longest):
            yield start, end
            words = 0
        if usable:
            start = start if words else sentence.start
            end, words, paragraph = sentence.end, words + length, sentence.paragraph
    if words:
        yield start, end


def _text(passage: Passage) -> str:
    return _spaced(passage.text)


def _spaced(text: str) -> str:
    """Texts that differ only in their white space are one excerpt."""
    return " ".join(text.split())
