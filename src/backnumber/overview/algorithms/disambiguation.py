"""Namesakes: of the sources that bear a name, those that mean the subject."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backnumber.overview.algorithms.arrays import Floats
from backnumber.overview.algorithms.candidates import Found
from backnumber.overview.algorithms.cues import cue_counts
from backnumber.overview.algorithms.names import Names, split_qualifier
from backnumber.overview.algorithms.relevance import Evidence, definition
from backnumber.overview.algorithms.template import Template
from backnumber.overview.algorithms.topics import Topics
from backnumber.text.words import extract_stems

_READ = 4000
_BORN = re.compile(r"(?:[(（]|born )[^)）]{0,60}?(\d{4})")
_KIND = re.compile(
    r" (?:is|are|was|were) (?:an?|the) (.+?)(?= (?:in|of|on|that|who|which|from)\b|[,.])"
)
# The cosine from which two accounts are of one thing, if they give it the same kind and if not.
_SAME_KIND, _OTHER_KIND = 0.04, 0.14
_NEVER = 2


class _Account(NamedTuple):
    words: list[str]  # without the name
    label: set[str]  # its title's qualifier
    opening: set[str]
    kind: set[str]
    born: str


def one_sense(
    names: Names, found: Sequence[Found], template: Template, topics: Topics
) -> list[Found]:
    """Sources that introduce the name each stand for a sense. The others go to the nearest."""
    wanted = set(extract_stems(names.qualifier))
    accounts = [_account(names, each) for each in found]
    says_wanted = [bool(wanted & {*each.label, *each.words}) for each in accounts]
    senses = [
        n
        for n, each in enumerate(accounts)
        if (each.label or each.opening) and found[n].evidence >= Evidence.SUBTYPE
        if found[n].evidence != Evidence.ASPECT
    ]
    if not senses:
        return list(found)

    def merit(n: int) -> tuple[bool, bool, float]:
        words, label, opening, kind, _ = accounts[n]
        fit = _fit(words, template, topics) + 0.2 * bool((kind | label) & set(topics.kind_nouns))
        # Of two titles, the bare one names the better known.
        fit += 0.03 * (found[n].evidence == Evidence.TITLE) - 0.2 * bool(label)
        return bool(wanted & (opening | label)), says_wanted[n], fit

    anchor = max(senses, key=merit)
    ours = accounts[anchor]
    if wanted and not says_wanted[anchor] and (ours.label or names.qualifier[0].isupper()):
        return [each for n, each in enumerate(found) if says_wanted[n]]

    def needed(other: _Account) -> float:
        if ours.born and other.born:
            return 0 if ours.born == other.born else _NEVER
        same_kind = bool(ours.kind & other.kind)
        for label, text in ((wanted & ours.opening | ours.label, other), (other.label, ours)):
            if label and not label & {*text.label, *text.words}:
                # "Plague (disease)" is the plague that another source calls an infection.
                return _OTHER_KIND if label & set(topics.kind_nouns) and not text.label else _NEVER
        return _SAME_KIND if same_kind or other.kind & set(topics.kind_nouns) else _OTHER_KIND

    alike = _cosines([each.words for each in accounts], topics)
    others = [n for n in senses if n != anchor and alike[anchor, n] < needed(accounts[n])]
    same = [n for n in senses if n not in others]

    def is_nearer(n: int) -> bool:
        if not others or says_wanted[n]:
            return True
        return bool(alike[n, same].max() > alike[n, others].max() + (_OTHER_KIND if wanted else 0))

    return [each for n, each in enumerate(found) if n in same or (n not in others and is_nearer(n))]


def _account(names: Names, found: Found) -> _Account:
    name, text = set(extract_stems(" ".join(names.all))), found.source.text
    remark = split_qualifier(found.source.title)[1] if found.evidence == Evidence.TITLE else ""
    first = definition(text)
    kind, born = _KIND.search(first), _BORN.search(first)
    return _Account(
        [word for word in extract_stems(text[:_READ]) if word not in name],
        set() if remark.isupper() or remark.startswith("also ") else set(extract_stems(remark)),
        set(extract_stems(first)) - name,
        set(extract_stems(kind[1] if kind else first)[-1:]),
        born[1] if born else "",
    )


def _fit(text: list[str], template: Template, topics: Topics) -> float:
    """How much a text's words are those of the examples and of the template."""
    words = sorted(set(text[:150]))
    usual = np.sqrt(topics.uses_of(words)[:, -1] / (topics.sections[-1] + 1)).sum()
    return float(usual + cue_counts(template, [words]).sum()) / (len(words) + 10)


def _cosines(texts: Sequence[list[str]], topics: Topics) -> Floats:
    words = sorted({word for text in texts for word in text})
    counts = np.array([[own[word] for word in words] for own in map(Counter, texts)], float)
    rarity = 1 + np.log((1 + topics.sections[-1]) / (1 + topics.uses_of(words)[:, -1]))
    vectors = np.sqrt(counts) * rarity
    vectors /= np.maximum(1e-9, np.linalg.norm(vectors, axis=1, keepdims=True))
    return np.asarray(vectors @ vectors.T)
