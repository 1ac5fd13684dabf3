"""Which section a sentence belongs in: a classifier that the examples' own sections teach."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.arrays import Floats
from backnumber.overview.algorithms.candidates import Candidate
from backnumber.overview.algorithms.cues import cue_counts
from backnumber.overview.algorithms.headings import heading_form
from backnumber.overview.algorithms.template import Template
from backnumber.overview.readers.records import Example
from backnumber.text.sentences import split_sentences
from backnumber.text.words import extract_all_stems, extract_stems, stem_word

if TYPE_CHECKING:
    from scipy.sparse import csr_array


_MOST_TERMS = 40_000
_MOST_SENTENCES = 60_000
_SENTENCES_A_SECTION = 30
_KIND_NOUNS = 4
_NEVER = -99.0
_CENTRING = 0.7
_PARAGRAPH = 0.15
# Text of a section that the template lacks is better placed nearby than left out.
_ELSEWHERE = -2.0


@dataclass(frozen=True)
class Topics:
    terms: list[str]
    rarity: Floats
    # Terms by topics, and a last column for the sections that the template leaves out.
    weights: Floats
    bias: Floats
    # How many examples use each term in each topic and, in the last column, anywhere.
    uses: Floats
    sections: Floats
    # What the examples call their subjects: "this disease", "this city".
    kind_nouns: list[str]

    @cached_property
    def section_sizes(self) -> Floats:
        return np.asarray(self.uses[:, :-1].sum(axis=0) / (self.sections[:-1] + 1))

    def uses_of(self, words: Sequence[str]) -> Floats:
        known = np.array([self.places.get(word, -1) for word in words], int)
        found = np.zeros((len(words), len(self.bias)))
        found[known >= 0] = self.uses[known[known >= 0]]
        return found

    @cached_property
    def places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}


def untaught(template: Template) -> Topics:
    nothing, zeros = np.zeros((0, len(template) + 1)), np.zeros(len(template) + 1)
    return Topics([], np.zeros(0), nothing, np.append(zeros[1:] + _NEVER, 0), nothing, zeros, [])


def section_texts(template: Template, example: Example) -> list[str]:
    """An example's text under each topic, and last under none."""
    places = {
        heading_form(heading): place
        for place, topic in enumerate(template)
        for heading in topic.also
    } | {heading_form(topic.heading): place for place, topic in enumerate(template)}
    texts: list[list[str]] = [[] for _ in range(len(template) + 1)]
    for section in example.sections:
        texts[places.get(heading_form(section.heading), -1)].append(section.text)
    return ["\n\n".join(each) for each in texts]


def learn_topics(template: Template, examples: Sequence[Example]) -> Topics:
    """Multinomial logistic regression on the TF-IDF of each sentence's words and their pairs."""
    rows: list[list[str]] = []
    labels: list[int] = []
    uses: list[Counter[str]] = [Counter() for _ in range(len(template) + 1)]
    sections = np.zeros(len(template) + 1)
    for example in examples:
        anywhere: set[str] = set()
        name = set(extract_stems(example.title))
        for topic, text in enumerate(section_texts(template, example)):
            own = [_terms(text[start:end], name) for start, end, *_ in split_sentences(text)]
            seen = {term for terms in own for term in terms}.union(name if own else ())
            anywhere |= seen
            if own and topic < len(template):
                uses[topic].update(seen)
                sections[topic] += 1
            if len(rows) < _MOST_SENTENCES:
                rows += own[:_SENTENCES_A_SECTION]
                labels += [topic] * len(own[:_SENTENCES_A_SECTION])
        uses[-1].update(anywhere)
        sections[-1] += 1
    # A term of one example says more of its subject than of its section.
    least = min(3, 1 + len(examples) // 3)
    common = sorted((-count, term) for term, count in uses[-1].items() if count >= least)
    terms = sorted(term for _, term in common[:_MOST_TERMS])
    if len(set(labels)) < 2 or not terms:
        return untaught(template)
    counts = np.array([[used[term] for used in uses] for term in terms], float)
    rarity = 1 + np.log((1 + len(examples)) / (1 + counts[:, -1]))
    matrix = _vectors(rows, {term: place for place, term in enumerate(terms)}, rarity)
    weights, bias = _fit(matrix, np.array(labels), len(template) + 1)
    return Topics(terms, rarity, weights, bias, counts, sections, _kind_nouns(examples))


def topic_chances(
    topics: Topics, template: Template, subject: str, listed: Sequence[Candidate]
) -> tuple[Floats, Floats]:
    """Sentences by topics: by the sentence alone, and with its paragraph and heading."""
    name, taught = set(extract_stems(subject)), topics.sections[:-1]
    vectors = _vectors([_terms(each.text, name) for each in listed], topics.places, topics.rarity)
    scores = vectors @ topics.weights + topics.bias
    # What all of a subject's sentences share is the subject's doing, and no sign of a topic.
    known = topics.bias > _NEVER
    scores[:, known] -= _CENTRING * scores[:, known].sum(axis=0) / (len(listed) + 1)
    scores = _log_shares(scores)
    # With few examples, a sentence that shows no sign of any topic belongs in none.
    doubt = np.log(40 / (10 + topics.sections[-1]))
    scores[:, -1] = np.logaddexp(scores[:, -1] + _ELSEWHERE, doubt)
    # Cues count for much where few examples teach a topic, and decide where none does.
    scores[:, :-1] = np.where(
        taught > 0, scores[:, :-1], np.log(0.25 if not taught.any() else 0.04)
    )
    trust = 0.7 + 20 / (10 + taught)
    cues = trust * np.sqrt(cue_counts(template, [each.stems for each in listed]))
    scores[:, :-1] += cues
    alone = _log_shares(scores)

    paragraphs = [each.source << 32 | each.paragraph for each in listed]
    _, group = np.unique(paragraphs, return_inverse=True)

    def paragraph_mean(values: Floats) -> Floats:
        totals = np.zeros((group.max() + 1, values.shape[1]))
        np.add.at(totals, group, values)
        return np.asarray((totals / np.bincount(group)[:, None])[group])

    together = alone + _PARAGRAPH * paragraph_mean(alone)
    together[:, :-1] += 10 / (10 + taught) * paragraph_mean(cues)
    headings = {heading: extract_stems(heading) for heading in {each.heading for each in listed}}
    under = cue_counts(template, [headings[each.heading] for each in listed]) > 0
    together[:, :-1] += trust * under
    return np.exp(alone[:, :-1]), np.exp(_log_shares(together)[:, :-1])


def _terms(sentence: str, name: Collection[str]) -> list[str]:
    own = ["@" if word in name else word for word in extract_all_stems(sentence)]
    return [*own, *map(" ".join, pairwise(own))]


def _vectors(rows: Sequence[list[str]], places: dict[str, int], rarity: Floats) -> csr_array:
    from scipy.sparse import csr_array

    known = [sorted({places[term] for term in row if term in places}) for row in rows]
    sizes = [len(row) for row in known]
    columns = np.array([place for row in known for place in row], np.int32)
    owner = np.repeat(np.arange(len(rows)), sizes)
    norms = np.sqrt(np.bincount(owner, rarity[columns] ** 2, len(rows)))
    ends = np.cumsum([0, *sizes], dtype=np.int32)
    return csr_array((rarity[columns] / norms[owner], columns, ends), (len(rows), len(places)))


def _fit(matrix: csr_array, labels: NDArray[Any], count: int) -> tuple[Floats, Floats]:
    from sklearn.linear_model import LogisticRegression

    # Sources give their room to other topics than the examples do, so size counts for less.
    weight = np.bincount(labels)[labels] ** -0.5
    fitted = LogisticRegression(alpha=0.5, max_iter=200, tol=3e-4)
    fitted.fit(matrix, labels, weight / weight.mean())
    weights, bias = np.zeros((matrix.shape[1], count)), np.full(count, _NEVER)
    # Of two classes, scikit-learn gives the second against the first.
    bias[fitted.classes_[0]], own = 0, fitted.classes_[-len(fitted.coef_) :]
    weights[:, own], bias[own] = fitted.coef_.T, fitted.intercept_
    return weights.round(4), bias.round(4)


def _kind_nouns(examples: Sequence[Example]) -> list[str]:
    """Nouns that the examples define their subjects by, and then point back with."""
    pointed: Counter[str] = Counter()
    defining: Counter[str] = Counter()
    for example in examples:
        text = " ".join(section.text for section in example.sections)
        pointed.update({stem_word(noun) for noun in re.findall(r"\b[Tt]his ([a-z]+)", text)})
        defining.update(set(extract_stems(example.lead.partition(". ")[0])))
    both = sorted((-min(count, defining[noun]), noun) for noun, count in pointed.items())
    return [noun for count, noun in both[:_KIND_NOUNS] if -count >= max(2, len(examples) / 25)]


def _log_shares(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    shares: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return np.maximum(shares, -9)
