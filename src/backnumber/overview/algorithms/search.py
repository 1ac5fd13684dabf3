"""Of the sources that name a subject, those to write from."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from backnumber.overview.algorithms import stock
from backnumber.overview.algorithms.candidates import Found
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.relevance import Evidence, evidence, usable
from backnumber.overview.readers.records import Source

SOURCES = 40


def keep(
    names: Names,
    named: Sequence[tuple[Source, str]],
    repeats: Callable[[Collection[int]], Counter[int]],
    collection: int,
) -> list[Found]:
    """Best first, in an order that no other source can disturb."""
    judged = [evidence(names, source) for source, _ in named]
    wanted = usable(judged)
    if not any(wanted):
        return []
    # Copies of one story, and sources on its subtypes, do not make a sentence boilerplate.
    kindred = [place for place, found in enumerate(judged) if found > Evidence.ASIDE]
    kept = [place for place in range(len(named)) if wanted[place]]
    marks = {place: stock.marks_in(named[place][0].text) for place in {*kindred, *kept}}
    elsewhere = repeats({mark for place in kept for mark in marks[place]})
    for place in kindred:
        elsewhere.subtract(marks[place] & elsewhere.keys())
    # In a large collection a dozen kindred subjects may rightly share a sentence.
    many = 4 if collection < 1000 else 15
    boilerplate = frozenset(mark for mark, count in elsewhere.items() if count >= many)
    return sorted(
        (Found(*named[place], judged[place], boilerplate & marks[place]) for place in kept),
        key=lambda each: (-each.evidence, each.source.id, each.path, each.source.text),
    )
