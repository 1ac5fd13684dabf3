"""Which sentences can be quoted in an article, and which lean on the one before."""

import re
from collections.abc import Collection

from backnumber.text.sentences import is_complete_sentence
from backnumber.text.words import STOP_WORDS, UNSPACED, count_words, stem_word

_SHORTEST, _LONGEST = 4, 90
# A page speaking of itself, or sending the reader elsewhere.
_POINTS_AWAY = re.compile(
    r"https?:|www\.|©|\bclick|\b(?:this|our|their|the) (?:web ?site|web ?page|page|fact sheet)\b"
    r"|\bthis (?:article|section|table|link|summary|publication|booklet|report)\b"
    r"|\b(?:more|further|additional) (?:detailed )?information|\b(?:learn|read) more\b"
    r"|\bthe following\b(?! (?:day|week|month|year|morning|season))"
    r"|\bas follows\b|\blinks? (?:below|to)"
    r"|\b(?:table|figure|listed|described|shown|see|discussed) (?:below|above|\d)|\ball rights\b"
    r"|^\(?(?:see|visit|please|call|contact|subscribe|sign up)\b|\d{3}[-.]\d{3}[-.]\d{4}"
    r"|こちら|クリック|以下の|下記|上記|次の(?:通り|とおり)|を参照|無断転載"
)
_LEANS = re.compile(
    r"(?:it|its|this|these|that|those|they|their|such|both|neither|others|another|examples"
    r"|(?:some|many|most|all|each|none) of (?:them|these)|(?:some|most|many) (?:are|have|may|can)"
    r"|similar(?:ly)?|however|but|and|or|so|yet|also|then|thus|hence|therefore|instead|otherwise"
    r"|likewise|additionally|moreover|furthermore|consequently|nevertheless|nonetheless|conversely"
    r"|alternatively|specifically|meanwhile|afterwards?|later|eventually|finally|still|here|next"
    r"|the (?:latter|former|other|same|rest|remaining|two|second|third)"
    r"|as (?:a result|a consequence|such)"
    r"|for (?:example|instance)|in (?:addition(?! to)|contrast|turn|fact|others?)"
    r"|on the other hand|at the same time|since then|subsequently|thereafter|in response)\b"
    r"|[こそあ](?:の|れ|う|こ)|同[年月日社氏市県国時]|両[国州者社]|彼|また|しかし|さらに|一方|なお"
    r"|ただし|だが|以降|以後|続いて|そして|例えば|したがって"
)
_PERSON = re.compile(r"(?:\S+ ){0,4}?(?:he|she|his|her)\b")
_EARLY_POINTER = re.compile(
    r"(?:\S+ ){1,8}?(?:(?:this|these|those(?! who| with| of)) ([\w-]+)|(?<=, )(?:it|they) )"
)
_EMPTY_IT = re.compile(
    r"\bit (?:is|was|has been|can be|may be) (?:\w+ ){1,2}(?:that|to|how|whether|why) "
)
_HAS_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|can|may|might|will|includes?|uses)\b")
# It has lost its last words, or a heading or a list has run into it.
_BROKEN = re.compile(
    r" (?:at|of|the|an?|and|by) ?\.$|^Figure \d|^[\w ]{1,25} - (?:[A-Z]|\w+:)|^((?:\w+ ){1,4})\1"
    r"|[a-z)] (?:The|If|An|In|It|This|These|There|People|When|Most|Some) [a-z]"
    r"|: [A-Z][^,;.\"“]{80}"
)
_THE_THING = re.compile(r"the ([a-z]+) (?:was|were|is|has|had|[a-z]+ed) ")
_RELATIVE = re.compile(
    r"(?:His|Her|Their) (?:\w+ )?(?:(?:grand)?(?:father|mother|son|daughter)|brother|sister|wife"
    r"|husband|uncle|aunt|partner|friend|teacher|successor|rival|opponent)\b"
)
_REPORTS = re.compile(
    r" (?:said|says|told)\b| (?:Mon|Tues|Wednes|Thurs|Fri)day|\d日[、にの]|によると"
)
_PAIRS = tuple(zip("([“「（", ")]”」）", strict=True))


def is_quotable(sentence: str, is_item: bool) -> bool:
    lowered = sentence.lower()
    return (
        is_complete_sentence(sentence)
        and _SHORTEST <= count_words(sentence) <= _LONGEST
        and sentence[-1] not in "?？"
        and not (sentence[:2].islower() or sentence[0] in "(（*#|,;:.")
        and sentence.count(" - ") < 2
        and not _BROKEN.search(sentence)
        and " : " not in sentence
        and all(sentence.count(left) == sentence.count(right) for left, right in _PAIRS)
        and sentence.count('"') % 2 == 0
        and not _POINTS_AWAY.search(lowered)
        and (not is_item or _is_clause(lowered))
    )


def leans(sentence: str, before: str, kind_nouns: Collection[str]) -> bool:
    """Whether it needs the sentence before. "… with this disease" is clear from the title."""
    lowered = sentence.lower().lstrip("\"“'")
    if _LEANS.match(lowered):
        return True
    if (thing := _THE_THING.match(lowered)) and stem_word(thing[1]) not in kind_nouns:
        return thing[1] in before
    pointer = _EARLY_POINTER.match(lowered)
    if pointer and not pointer[1]:
        return not _EMPTY_IT.search(lowered)
    return bool(pointer and stem_word(pointer[1]) not in kind_nouns)


def opens_with_person(sentence: str) -> int | None:
    """Where an early "he" or "she" ends."""
    found = _PERSON.match(sentence.lower())
    return found.end() if found else None


def turns_to_another(sentence: str, text: str) -> bool:
    """Whether it is led by a relative, or by a word that the text treats as a name."""
    name = re.match(r"([A-Z][a-z]+)(?: [A-Z][a-z]+)* (?:was|is|had|has|[a-z]+ed)\b", sentence)
    is_name = name and name[1].lower() not in STOP_WORDS and f" {name[1].lower()} " not in text
    return bool(is_name or _RELATIVE.match(sentence))


def is_of_a_person(text: str) -> bool:
    words = re.findall(r"\b(?:(he|she|his|her)|its?)\b", text[:20_000].lower())
    return sum(map(bool, words)) > len(words) / 2


def is_news(text: str) -> bool:
    return len(_REPORTS.findall(text[:20_000])) > len(text[:20_000]) / 2000


def addresses_reader(sentence: str) -> bool:
    return bool(re.search(r"\b(?:[Yy]our?|[Ww]e|[Oo]ur)\b|ください|あなた", sentence))


def _is_clause(item: str) -> bool:
    return bool(UNSPACED.search(item)) or bool(
        _HAS_VERB.search(re.split(r"\(| that | which | who ", item)[0])
        and not re.match(r"(?:\w+ing|whether|how|when|if)\b", item)
    )
