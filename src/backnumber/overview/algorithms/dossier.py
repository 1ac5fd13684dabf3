"""A dossier: what the sources report of a subject, one passage an event, in order of date."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms import prose
from backnumber.overview.algorithms.composition import Draft, Excerpt
from backnumber.overview.algorithms.mentions import mentions
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.selection import Problem, select
from backnumber.overview.algorithms.template import Template, Topic
from backnumber.overview.readers.records import Source
from backnumber.text.sentences import split_sentences
from backnumber.text.words import UNSPACED, count_words, extract_proper_noun_stems, extract_stems

SOURCES = 500
_UNDATED = "Undated"
# Reports of one event come within these days, and one then holds so much of the other.
_NEAR_DAYS, _CONTAINED, _COSINE = 3, 0.4, 0.5
_GIST, _BARE = 400, 16
_FULL_REPORT = 0.8
_TELLING_SHARE, _RARE_SHARE = 0.5, 0.4


class Entry(NamedTuple):
    start: int
    end: int
    # How much of its source is about the subject.
    weight: float


def entry_of(names: Names, source: Source) -> Entry | None:
    """The source's first sentence that tells of the subject or, lacking prose, its headline."""
    text, in_title = source.text, bool(_naming(names, source.title))
    named = _naming(names, text)
    quotable = (
        (start, end)
        for start, end, _, is_item in split_sentences(text)
        if start >= len(source.title) * text.startswith(source.title + "\n")
        and prose.is_quotable(sentence := text[start:end], is_item)
        and not prose.leans(sentence, "", ())
        and prose.opens_with_person(sentence) is None
    )
    first, last_named = None, max(named, default=-1)
    for place, (start, end) in enumerate(quotable):
        first = first or (start, end)
        if start > last_named or (in_title and place > 1):
            break
        if any(start <= at < end for at in named):
            return Entry(start, end, 1 if in_title else 0.4 if place == 0 else 0.15)
    if in_title and text.startswith(source.title):
        return Entry(0, len(source.title), 0.8 if first else 0.3)
    return Entry(*first, 0.8) if in_title and first else None


def dossier(names: Names, sources: Sequence[Source], budget: int) -> tuple[Template, Draft]:
    """The program of every overview, with periods for sections and no event told twice."""
    found = {n: entry for n, each in enumerate(sources) if (entry := entry_of(names, each))}
    numbers = sorted(found, key=lambda n: (sources[n].date or "9", sources[n].id, sources[n].text))
    if not numbers:
        return (), Draft([])
    listed, entries = [sources[n] for n in numbers], [found[n] for n in numbers]
    periods = _periods([each.date for each in listed])
    headings = list(dict.fromkeys(periods))
    topics = [headings.index(period) for period in periods]
    words = np.array(
        [count_words(s.text[e.start : e.end]) for s, e in zip(listed, entries, strict=True)]
    )
    # An event that several outlets reported matters more.
    reports = Counter(each.event for each in listed if each.event)
    worth = [
        e.weight * reports.get(s.event, 1) ** 0.25 for s, e in zip(listed, entries, strict=True)
    ]
    values = np.full((len(listed), len(headings)), -np.inf)
    values[np.arange(len(listed)), topics] = np.round(np.array(worth) * (words + 5))
    room = np.full(len(headings), budget // len(headings))
    values[~_first_reports(_same_event(names, listed), np.array(worth))] = -np.inf
    follows, pairs = np.full(len(listed), -1), np.zeros((0, 2), np.int64)
    solution = select(Problem(values, words, follows, pairs, budget, room, 0.25))
    chosen = [Excerpt(topic, numbers[at], *entries[at][:2]) for at, topic in solution.chosen]
    return tuple(map(Topic, headings)), Draft(chosen, solution)


def _first_reports(same: NDArray[np.bool_], worth: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Each event's best report. Given pairs, the program would prefer many minor ones."""
    best, seen = np.zeros(len(worth), bool), np.zeros(len(worth), bool)
    for at in np.argsort(-worth, kind="stable"):
        # A brief item has few words to compare, so its likeness to any better one counts.
        best[at] = not same[at, best if worth[at] >= _FULL_REPORT else seen].any()
        seen[at] = True
    return best


def _naming(names: Names, text: str) -> list[int]:
    """A Japanese topic is mostly part of a compound, as 地震 is of 中越地震."""
    spans = names.find(text) if UNSPACED.match(names.main) else mentions(names, text)[0]
    return [start for start, _ in spans]


def _periods(dates: Sequence[str]) -> list[str]:
    years = {each[:4] for each in dates if each}
    if len(years) > 20:
        return [f"{each[:3]}0s" if each else _UNDATED for each in dates]
    return [each[: 4 if len(years) > 1 else 7] or _UNDATED for each in dates]


def _same_event(names: Names, listed: Sequence[Source]) -> NDArray[np.bool_]:
    """Aligned items, and those that the alignment missed or never compared."""
    from scipy.sparse import csr_array

    name, places = set(extract_stems(names.main)), dict[str, int]()
    gists = [
        sorted(set(extract_stems(f"{each.title}\n{each.text[:_GIST]}")) - name) for each in listed
    ]
    columns = np.array([places.setdefault(w, len(places)) for gist in gists for w in gist], int)
    rows = np.repeat(np.arange(len(listed)), [len(gist) for gist in gists])
    spread = np.bincount(columns, minlength=1)[columns]
    rarity = np.sqrt(np.log(1 + (len(listed) + 20) / spread))
    vectors = csr_array((rarity, (rows, columns)), (len(listed), len(places) + 1))
    shared = (vectors @ vectors.T).toarray()
    size = np.maximum(shared.diagonal(), 1e-9)
    days = np.array([each.date or "NaT" for each in listed], "datetime64[D]")
    near = abs(days[:, None] - days) <= np.timedelta64(_NEAR_DAYS, "D")
    events = np.array([each.event for each in listed])
    aligned = (events[:, None] == events) & (events != "") | np.eye(len(listed), dtype=bool)

    def has(words: Sequence[set[str]]) -> NDArray[np.bool_]:
        """For each word of each report, whether it is among that report's own of these."""
        return np.array(
            [w in own for gist, own in zip(gists, words, strict=True) for w in gist], bool
        )

    def found_in_other(marked: NDArray[np.bool_]) -> NDArray[np.float64]:
        own = csr_array((marked * 1.0, (rows, columns)), vectors.shape)
        return np.asarray((own @ vectors.sign().T).toarray())

    # Follow-ups are worded anew, but keep a name that belongs to those days.
    is_name = has([extract_proper_noun_stems(each.title) for each in listed])
    nearby = (near @ vectors.sign())[rows, columns]
    kept = found_in_other(is_name & (nearby >= _TELLING_SHARE * spread)) > 0
    alike = near & (kept | kept.T | (shared >= _CONTAINED * np.minimum.outer(size, size)))
    alike |= shared >= np.where(near, _COSINE, 0.8) * np.sqrt(np.outer(size, size))
    # Two quakes are told in the same words, but for the places.
    names_found = found_in_other(is_name)
    lacks = (names_found == 0) & (names_found.diagonal() > 0)[:, None]
    apart = lacks & lacks.T
    # A bare headline has so few words that any rare one may show it to be a repeat.
    is_bare = np.array([[len(gist) <= _BARE] for gist in gists])
    is_rare = has([{w for w in gist if len(w) > 1 and not w.isdigit()} for gist in gists])
    is_rare &= spread <= _RARE_SHARE * len(listed)
    repeats = is_bare & near & ~apart & (found_in_other(is_rare) > 0)
    # What is the same as one item of an aligned event is the same as all.
    together = aligned.astype(np.float32)
    return np.asarray((together @ (aligned | alike & ~apart) @ together > 0) | repeats)
