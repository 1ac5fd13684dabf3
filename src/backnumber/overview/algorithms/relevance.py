"""Whether a source is about the subject, only mentions it, or is about something else."""

import re
from collections.abc import Sequence
from enum import IntEnum

from backnumber.overview.algorithms.cues import names_a_topic
from backnumber.overview.algorithms.mentions import STYLES, Span, mentions
from backnumber.overview.algorithms.names import (
    ALSO_CALLED,
    Names,
    declared_names,
    name_key,
    name_words,
    split_qualifier,
    title_names,
)
from backnumber.overview.readers.records import Source, Subject
from backnumber.text.sentences import Sentence, is_complete_sentence, split_sentences
from backnumber.text.words import STOP_WORDS


class Evidence(IntEnum):
    NONE = 0
    ASIDE = 1  # it is about something else, and mentions the subject
    MENTION = 2  # it mentions the subject, and is not plainly about something else
    SUBTYPE = 3  # it claims the name, but its title is a longer one
    DWELLS = 4  # it keeps naming the subject
    ASPECT = 5  # "History of …"
    OTHER_NAME = 6  # it lists the name among its own
    DEFINES = 7  # its first sentence says what the subject is
    TITLE = 8


_DEFINITION = re.compile(
    r" (?:is|are|was|were) (?:an?|the|one|caused) | (?:refer|occur|describe)"
    r"|とは|は.*(?:である|です|だ)。"
)
_STATEMENT = re.compile(
    r"(.{2,200}?)(?: (?:is|are|was|were|refers?|occurs?|describes?) |とは|は)", re.S
)
_STYLED = re.compile(
    rf"(?:(?:the|an?) )?(?:(?:\w+ )?(?:republic|kingdom|state|city|town|village|isle|island) of )?"
    rf"(?:the |(?:{STYLES})\.? )*",
    re.IGNORECASE,
)
_ASPECT = re.compile(r"(?:the )?(?:\w+ )?(\w+) (?:of|in) (.+)|(.+)の(\w+)", re.IGNORECASE)
_APPOSITION = re.compile(rf"(?:{ALSO_CALLED}|, or|通称|[(（]) ?(?:the )?$")
# What may stand between a name and its verb: a bracket, or a remark that a comma closes.
_ALONE = re.compile(
    r"\*? ?(?:[(（][^)）]*[)）])?(?:,.*[,)]| (?:or|also) .*|[)）].*|[,、])?", re.DOTALL
)
_DWELLING_SHARE = 0.12
_OPENING_SENTENCES = 4


def evidence(names: Names, source: Source) -> Evidence:
    text, has_own_name = source.text, _names_its_text(source)
    titles = [split_qualifier(source.title)[0]] if has_own_name else title_names(source.title)
    if not names.keys.isdisjoint(map(name_key, [source.title, *titles])):
        return Evidence.TITLE
    if _is_aspect(names, source.title):
        return Evidence.ASPECT
    longer_title = has_own_name and any(names.find(source.title))
    if not names.keys.isdisjoint(map(name_key, declared_names(text))):
        return Evidence.SUBTYPE if longer_title else Evidence.OTHER_NAME
    own, longer = mentions(names, text)
    if not own or not (prose := _prose(text)):
        return Evidence.NONE
    opening, is_definition = (
        _STATEMENT.match(text, prose[0].start, prose[0].end),
        bool(definition(text)),
    )
    if opening and not longer_title and _is_subject_of(opening, own):
        return Evidence.DEFINES if is_definition else Evidence.DWELLS
    if opening and not source.title and _is_aspect(names, opening[1]):
        return Evidence.ASPECT
    if opening and is_definition and text[own[0][0]].isascii() and own[0][1] <= opening.end(1):
        return Evidence.ASIDE  # it defines something with a longer name
    rival = max(longer, _uses(opening[1], text) if opening else 0)
    if has_own_name or rival >= (2 if is_definition else max(2, len(own))):
        return Evidence.ASIDE
    if _dwells(own, prose) or (len(own) > 1 and mentions(names, source.title)[0]):
        return Evidence.DWELLS
    return Evidence.ASIDE if is_definition else Evidence.MENTION


def definition(text: str) -> str:
    """A text's first sentence, if that says what something is."""
    for start, end, *_ in _prose(text[:2000])[:1]:
        opening = _STATEMENT.match(text, start, end)
        if opening and _DEFINITION.match(text, opening.end(1), end):
            return text[start:end]
    return ""


def usable(found: Sequence[Evidence]) -> list[bool]:
    """Weaker evidence counts only where there is nothing better."""
    best = max(found, default=Evidence.NONE)
    if best > Evidence.ASPECT:
        least = Evidence.DWELLS
    elif best >= Evidence.MENTION:
        least = Evidence.SUBTYPE if best == Evidence.SUBTYPE else Evidence.MENTION
    else:
        least = Evidence.ASIDE
    return [each >= least for each in found]


def _is_aspect(names: Names, phrase: str) -> bool:
    found = _ASPECT.fullmatch(phrase[:200])
    if not found:
        return False
    return names_a_topic(found[1] or found[4]) and name_key(found[2] or found[3]) in names.keys


def _prose(text: str) -> list[Sentence]:
    return [
        each for each in split_sentences(text) if is_complete_sentence(text[each.start : each.end])
    ]


def _is_subject_of(defined: re.Match[str], own: list[Span]) -> bool:
    text, (start, end) = defined.string, defined.span(1)
    for first, last in own:
        before, after = text[start:first], text[last:end]
        leads = _STYLED.fullmatch(before) or _APPOSITION.search(before[-40:])
        if start <= first and last <= end and leads and _ALONE.fullmatch(after):
            return True
    return False


def _names_its_text(source: Source) -> bool:
    """A title such as "Heart failure" recurs in its text, as a headline does not."""
    return _uses(source.title, source.text) > (len(source.title.split()) > 6)


def _uses(phrase: str, text: str) -> int:
    name = re.split(r"[(（,]", phrase)[0]
    name = name[3:] if name.lower().startswith("an ") else re.sub(r"(?i)^(?:the|a) ", "", name)
    if set(name_words(name)) <= STOP_WORDS or len(name) > 100:
        return 0
    return sum(1 for _ in Names(Subject(name)).find(text))


def _dwells(own: list[Span], prose: list[Sentence]) -> bool:
    early = own[0][0] < prose[:_OPENING_SENTENCES][-1].end
    return early and len(own) >= max(2, _DWELLING_SHARE * len(prose))
