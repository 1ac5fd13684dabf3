"""Finds the story boundaries of a newscast from pauses and changes of vocabulary."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf, log1p
from typing import NamedTuple

_MIN_STORY_SECONDS, _MAX_STORY_SECONDS, _MAX_STORY_LINES = 30, 480, 120
_BREAK_SECONDS = 45  # no story is silent for so long
_NOVELTY_SECONDS = 120  # α is the number of terms in so long, since telops are sparser than speech
_UNSEEN_TERMS = 3000  # keeps a short file's terms as rare as they really are
_CUT_COST = 8.0
_PAUSE_GAIN = 2.0  # for each second beyond the median pause, up to four
_OPENER_GAIN = 6.0
_SHORT_COST = 0.5  # for each second below the minimum length
_TERM_RUN = re.compile(r"([\u30a1-\u30fa\u30fc\u3400-\u9fff々]{2,})|([^\W\u3000-\u9fff]{3,})")
_OPENER = re.compile(r"(?:では|さて)?、?(?:次は|次に|次の|続いて|変わって|かわって)|In other news")


class Line(NamedTuple):
    start: float  # seconds
    end: float
    text: str
    is_title: bool = False


def find_story_spans(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Yield each story's start and end index in the chronological `lines`. Titles take priority."""
    edges = [
        index
        for index, line in enumerate(lines)
        if not index
        or line.is_title
        or line.start - lines[index - 1].end > _get_max_pause(lines[index - 1])
    ]
    for start, end in pairwise([*edges, len(lines)]):
        cuts = [0, end - start] if lines[start].is_title else _find_optimal_cuts(lines[start:end])
        yield from pairwise(start + cut for cut in cuts)


def _get_max_pause(line: Line) -> float:
    """A telop has no end, and its story may go on for a while without another."""
    return _BREAK_SECONDS * (1 if line.end > line.start else 3)


def _find_optimal_cuts(lines: Sequence[Line]) -> list[int]:
    """The cuts that maximise the stories' cohesion, less a cost for each cut.

    A term that a story has used c times among n has probability (c + α·p) / (n + α), where p is
    its overall frequency. Cohesion is the log-likelihood of a story's terms, relative to p.
    """
    terms = [_extract_terms(line.text) for line in lines]
    totals = Counter(term for line in terms for term in line)
    size = totals.total() + _UNSEEN_TERMS
    novelty = max(10, _NOVELTY_SECONDS * totals.total() / max(1, lines[-1].end - lines[0].start))
    # A term that occurs once adds only to n.
    recurring = [
        [(term, size / totals[term] / novelty) for term in line if totals[term] > 1]
        for line in terms
    ]
    sizes = list(map(len, terms))
    next_starts = [line.start for line in (*lines[1:], lines[-1])]
    ends = [max(line.end, following) for line, following in zip(lines, next_starts, strict=True)]
    best, previous = [0.0] + [-inf] * len(lines), [0] * (len(lines) + 1)
    for start, gain in enumerate(_compute_cut_gains(lines)):
        score, count, start_seconds = best[start] + gain, 0, lines[start].start
        term_counts: dict[str, int] = {}
        for index in range(start, min(start + _MAX_STORY_LINES, len(lines))):
            if next_starts[index] - start_seconds > _MAX_STORY_SECONDS and index > start:
                break
            for term, weight in recurring[index]:
                if term_count := term_counts.get(term, 0):
                    score += log1p(term_count * weight)
                term_counts[term] = term_count + 1
            score -= sizes[index] * log1p((count + sizes[index] / 2) / novelty)
            count += sizes[index]
            shortfall = _MIN_STORY_SECONDS - (ends[index] - start_seconds)
            total = score - _SHORT_COST * shortfall if shortfall > 0 else score
            if total > best[index + 1]:
                best[index + 1], previous[index + 1] = total, start
    cuts = [len(lines)]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[::-1]


def _compute_cut_gains(lines: Sequence[Line]) -> list[float]:
    pauses = [0.0, *(max(0, following.start - line.end) for line, following in pairwise(lines))]
    median_pause = sorted(pauses)[len(pauses) // 2]
    # Between telops the usual gap is long, and only its multiples tell anything.
    unit = max(1, median_pause / 2)
    return [
        _PAUSE_GAIN * min(4, max(0, pause - median_pause) / unit)
        + _OPENER_GAIN * bool(_OPENER.match(line.text))
        - _CUT_COST
        for line, pause in zip(lines, pauses, strict=True)
    ]


def _extract_terms(text: str) -> list[str]:
    """Bigrams of kanji and katakana, and the stems of spaced words."""
    terms: list[str] = []
    for run, word in _TERM_RUN.findall(unicodedata.normalize("NFKC", text[:500]).casefold()):
        terms += [word[:6]] if word else [run[index : index + 2] for index in range(len(run) - 1)]
    return list(dict.fromkeys(terms))
