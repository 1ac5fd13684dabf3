"""Where a text names the subject itself, and not something with a longer name."""

import re
from collections import Counter

from backnumber.overview.algorithms.names import Names, name_words, plain
from backnumber.text.words import STOP_WORDS

Span = tuple[int, int]

_COMPOUND = "[\u3005\u30a1-\u30fa\u30fc\u3400-\u9fff]{1,12}"
_BEFORE = re.compile(rf"(?:([^\W\u3005-\u9fff]+)(?:['’]s)?[ -]|({_COMPOUND}))$")
_AFTER = re.compile(rf"(?:\*?[ -]|, (?=type))([^\W\u3005-\u9fff]+)|({_COMPOUND})")
_OFFICE = (
    "氏|さん|首相|総理|大統領|大臣|長官|総裁|代表|知事|議員"
    "|教授|監督|選手|容疑者|被告|横綱|大関|[市町社会事議]長"
)
# Words beside a name that leave it the same person or place.
STYLES = (
    r"mrs?|ms|dr|sir|dame|lord|lady|saint|king|queen|president|minister|senator|governor|mayor"
    r"|chancellor|secretary|general|professor|judge"
)
_STYLE = re.compile(
    rf"{STYLES}|said|says|told|[a-z]{{2,}}ed|includes?|occurs?|affects?|refers?|causes?|lies"
    rf"|.*(?:{_OFFICE}|政府|共和国|王国|連邦|通称).*|[都府県市町村国]?(?:内|出身|在住)?|[関元前故]|.*[都府県日]"
)
# So many kanji are a name by themselves, whatever stands beside them.
_SURELY_WHOLE = 4
_KIND = re.compile(r"types?|\d{1,2}[a-z]?|[ivx]{2,4}|like|related|associated|linked|[ajs]r")


def mentions(names: Names, text: str) -> tuple[list[Span], int]:
    """The spans of the subject's own names, and how often they are part of a longer name.

    A neighbouring word belongs to the name where the text keeps repeating it, as in "ulcerative
    colitis"; where it numbers a kind; or where it is capitalised along with it, as in "New York".
    """
    spans = list(names.find(text))
    beside = [_neighbours(text, span) for span in spans]
    counts = Counter(word for words in beside for word in words)
    own = [
        span
        for span, words in zip(spans, beside, strict=True)
        if not any(firm or counts[word, firm] >= max(2, len(spans) / 4) for word, firm in words)
    ]
    return sorted({*own, *_short_forms(text, own)}), len(spans) - len(own)


def _neighbours(text: str, span: Span) -> list[tuple[str, bool]]:
    """Each with whether it surely belongs to the name."""
    start, end = span
    found = []
    before, after = _BEFORE.search(text, max(0, start - 30), start), _AFTER.match(text, end)
    for side, match in (("<", before), (">", after)):
        written = match[1] or match[2] if match else ""
        word = plain(written)
        is_kind = side == ">" and bool(_KIND.fullmatch(word) or re.fullmatch("[A-Z]", written))
        if match and (is_kind or not (word in STOP_WORDS or _STYLE.fullmatch(word))):
            in_sentence = side == ">" or (
                text[max(0, match.start() - 2)].isalpha() and match.start() > 0
            )
            one_name = len(name_words(text[start:end])) == 1 and text[start].isupper()
            capital = one_name and in_sentence and written[0].isupper()
            compound = bool(match[2]) and end - start < _SURELY_WHOLE
            found.append((side + word, is_kind or capital or compound))
    return found


def _short_forms(text: str, spans: list[Span]) -> list[Span]:
    """Later uses of an abbreviation given in brackets, or of a surname."""
    found: list[Span] = []
    if spans:
        start, end = spans[0]
        words = text[start:end].split()
        brackets = (
            re.match(r" ?[(（]([A-Z][\w-]{1,7})[)）]", text[at : at + 12]) for _, at in spans
        )
        short = next((match[1] for match in brackets if match), "")
        if not short and 1 < len(words) < 4 and all(word.istitle() for word in words):
            short = words[-1]
        if re.fullmatch("[\u3005\u3400-\u9fff]{3,6}", name := text[start:end]):
            titled = re.compile(rf"{name[:2]}{name[2]}?[元前]?(?:官房|総務)?(?:{_OFFICE})")
            return [use.span() for use in titled.finditer(text, end)]
        ends = {at for _, at in spans}
        if short:
            uses = re.compile(rf"{re.escape(short)}\b").finditer(text, end + len(short) + 2)
            found = [
                use.span()
                for use in uses
                if use.end() not in ends and not text[use.start() - 1].isalnum()
                if not any(firm for _, firm in _neighbours(text, use.span()))
            ]
    return found
