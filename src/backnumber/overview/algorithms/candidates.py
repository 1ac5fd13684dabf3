"""The sentences that an article on one subject may quote."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from backnumber.overview.algorithms import prose, stock
from backnumber.overview.algorithms.mentions import mentions
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.relevance import Evidence
from backnumber.overview.readers.records import Source
from backnumber.text.sentences import is_complete_sentence, split_sentences
from backnumber.text.words import count_words, extract_stems

MOST = 1200
_LEAST_OF_A_SOURCE = 40
_LONGEST_HEADING = 12


class Found(NamedTuple):
    """A source that a search kept."""

    source: Source
    path: str
    evidence: Evidence
    boilerplate: frozenset[int] = frozenset()  # the marks of its sentences that are
    # For the paper's method: its rank among the pages for each topic, or -1.
    ranks: tuple[int, ...] = ()


class Candidate(NamedTuple):
    source: int
    start: int
    end: int
    text: str
    stems: list[str]
    words: int
    place: int  # among its source's sentences
    paragraph: int
    heading: str  # the source's own, above it
    names_subject: bool
    follows: int  # the candidate without which it cannot be understood, or -1


def candidates(
    names: Names, found: Sequence[Found], kind_nouns: Collection[str]
) -> list[Candidate]:
    """The sources come best first, and a long one leaves room for the others."""
    kind_nouns = {*kind_nouns, *extract_stems(names.main)}
    listed: list[Candidate] = []
    for number, each in enumerate(found):
        kept_back = min(_LEAST_OF_A_SOURCE * (len(found) - number - 1), MOST // 2)
        room = max(_LEAST_OF_A_SOURCE, MOST - kept_back - len(listed))
        own = _of_source(names, number, each, kind_nouns, len(listed))
        listed += islice(own, room)
        if len(listed) >= MOST:
            break
    return listed


def _of_source(
    names: Names, number: int, found: Found, kind_nouns: Collection[str], first: int
) -> Iterator[Candidate]:
    text = found.source.text
    named_at = [start for start, _ in mentions(names, text)[0]]
    # A news story that dwells on the subject still tells of much else.
    is_about = found.evidence >= Evidence.SUBTYPE and not (
        found.evidence == Evidence.DWELLS and prose.is_news(text)
    )
    is_person = found.evidence >= Evidence.SUBTYPE and prose.is_of_a_person(text)
    heading = found.source.title if found.evidence == Evidence.ASPECT else ""
    count, kept_place, last_paragraph, sentence = first, -2, -1, ""
    he_is_subject = is_about and is_person
    for place, (start, end, paragraph, is_item) in enumerate(split_sentences(text)):
        before, sentence = sentence, text[start:end]
        continues, last_paragraph = paragraph == last_paragraph, paragraph
        words = count_words(sentence)
        is_heading = not is_complete_sentence(sentence) or sentence.endswith("?")
        if is_heading and not continues and not is_item and words <= _LONGEST_HEADING:
            heading = sentence
        at = bisect_left(named_at, start)
        named = at < len(named_at) and named_at[at] < end
        pronoun = prose.opens_with_person(sentence)
        leads = named and named_at[at] - start < (pronoun or 30)
        speaks_of_him = pronoun is not None and he_is_subject
        leans = pronoun is not None and not (leads or speaks_of_him)
        leans |= prose.leans(sentence, before, kind_nouns if is_about or named else ())
        another = is_person and not leads and prose.turns_to_another(sentence, text)
        he_is_subject = is_person and (leads or (he_is_subject and not another))
        strays = another and found.evidence == Evidence.DWELLS
        strays |= is_person and pronoun is not None and not (leads or speaks_of_him)
        if (
            (kept_place == place - 1 and continues if leans else named or speaks_of_him or is_about)
            and not strays
            and prose.is_quotable(sentence, is_item)
            and found.boilerplate.isdisjoint(stock.marks(sentence)[: 1 if named else 2])
            and (content := extract_stems(sentence))
        ):
            facts = (words, place, paragraph, heading, named, count - 1 if leans else -1)
            yield Candidate(number, start, end, sentence, content, *facts)
            count, kept_place = count + 1, place
