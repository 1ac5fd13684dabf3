"""The paper's method, from a subject's search results to its article."""

from collections.abc import Sequence

from backnumber.overview.algorithms import baseline
from backnumber.overview.algorithms.candidates import Found
from backnumber.overview.algorithms.composition import Draft, Excerpt
from backnumber.overview.algorithms.ranker import USUAL_BUDGET
from backnumber.overview.algorithms.template import Template
from backnumber.overview.algorithms.topics import section_texts
from backnumber.overview.readers.records import Example


def topic_candidates(
    found: Sequence[Found], topics: int, budget: int
) -> list[list[baseline.Passage]]:
    """The paper has no budget. Here no excerpt is longer than a section's share of it."""
    ranked = [sorted((each.ranks[t], n) for n, each in enumerate(found)) for t in range(topics)]
    hits = [[number for rank, number in own if rank >= 0] for own in ranked]
    return baseline.passages([each.source for each in found], hits, budget // topics)


def lesson(template: Template, example: Example, found: Sequence[Found]) -> baseline.Encoded:
    gold = [text or None for text in section_texts(template, example)[:-1]]
    candidates = topic_candidates(found, len(template), USUAL_BUDGET)
    return baseline.encode(baseline.Lesson(example.title, candidates, gold))


def draft(
    subject: str,
    found: Sequence[Found],
    topics: int,
    weights: baseline.Weights | None,
    budget: int,
    joint: bool = True,
) -> Draft:
    chosen, solution = baseline.choose(
        subject, topic_candidates(found, topics, budget), weights, joint
    )
    return Draft([Excerpt(topic, *each[:3]) for topic, each in enumerate(chosen) if each], solution)
