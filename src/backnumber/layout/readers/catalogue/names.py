"""Parse the date, title, edition, page and reel in one file or directory name."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from backnumber.formats.dates import FIRST_DIGITAL_YEAR, YEAR, DateMatch, ParsedDate, find_date
from backnumber.formats.dates.calendar_words import fold_accents, parse_first_month, parse_season
from backnumber.layout.readers.catalogue.title_words import extract_title


class ParsedName(NamedTuple):
    date: ParsedDate | None = None
    archive_id: str = ""  # an LCCN or the like
    title: str = ""  # the words before the date
    words: str = ""  # the remaining words: a title or a description
    edition: str = ""
    issue: str = ""  # other tokens that distinguish the issues of a month
    page: int | None = None
    counter: str = ""  # a trailing unlabelled number: a page or a scan counter
    reel: str = ""
    exclusion: str = ""  # the kind of scan, if it is not a page of the main issue


def _compile_label(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})", re.VERBOSE | re.I)


# The length of an S3 key. Labels and listed paths may be longer, and parsing is quadratic.
_MAX_NAME_LENGTH = 1024
_WORD_END = r"(?![^\W\d_])"
_GAP = r"[-_.\ ]{0,2}"
_EDITION_WORDS = {
    "1": "morning morgen morgenausgabe morgenblatt matin ochtend am first 朝刊",
    "2": "second",
    "3": "third",
    "midday": "midday noon mittag mittagsausgabe mittagblatt midi",
    "evening": "evening abend abendausgabe abendblatt soir avond pm 夕刊",
}
_EDITIONS = {word: name for name, words in _EDITION_WORDS.items() for word in words.split()}

_LCCN = _compile_label(r"sn\ ?\d{8}(?:\d\d)?(?!\d)")
_PAGE = _compile_label(
    rf"""(?:(?:pages?|pagina|pag|pg|pp?|seq|seite|side|sida|blz){_GAP}|s\.\ ?|f(?=[1-9]))
         (\d{{1,4}}|0\d{{4,7}})(?!\d)(?:[-_\ ]?of[-_\ ]?\d+)? | 第?(\d{{1,3}})(?:面|頁|ページ)"""
)
_FRONT = _compile_label(
    rf"(?:front{_GAP}(?:page|cover)|cover|titelseite|voorpagina|portada|front(?=[\W\d_]*$)){_WORD_END}"
)
_EDITION = _compile_label(
    rf"""(?:edition|ausgabe|editie|ed){_GAP}(\d\d?(?!\d)|(?<=[-_.\ ])[a-z]{_WORD_END})
       | (\d)(?:st|nd|rd|th){_GAP}ed(?:ition)?{_WORD_END}"""
)
# Only directly after a date; elsewhere "Evening" or a letter is part of a title.
_EDITION_AFTER_DATE = re.compile(
    rf"""^(0[1-9])(?!\d) | ^[-_]([a-z])(?=[-_][pi]\d) | (?<=_)a(\d)(?=_p\d)
       | ^[\W_]*({"|".join(_EDITIONS)})
         (?:{_GAP}ed(?:ition)?{_WORD_END}|(?=[\W_]*(?:$|\d|p[a-z]*{_GAP}\d)))
       | (?<![a-z])(late|final|extra|special|city){_GAP}ed(?:ition)?{_WORD_END}""",
    re.VERBOSE | re.I,
)
_REEL = _compile_label(rf"(?:reel|roll|rolle|bobine|microfilm|film){_GAP}\#?\d+[a-z]?{_WORD_END}")
_ROMAN = (
    rf"(?<=[-_.\ ])(?=[clxvi])c{{0,3}}(?:xc|xl|l?x{{0,3}})(?:ix|iv|v?i{{0,3}})(?<=[a-z]){_WORD_END}"
)
_ISSUE = _compile_label(
    rf"""(?:volume|vol|issue|iss|number|numero|num|no|nr|n°|heft|jg|\#
          | (?:jahrgang|jaargang|band|bd|tome|tomo|anno|année)(?!{_GAP}\d{{4}})
         ){_GAP}(\d+|{_ROMAN})"""
)
_EXCLUSIONS = {
    "a supplement": _compile_label(
        rf"""(?:supplement|supplément|suppl?|beilage|bijlage){_WORD_END}
           | (?:section|sect?){_GAP}(?:0?[2-9](?!\d)|(?<=[-_.\ ])[b-z]{_WORD_END})"""
    ),
    "a back or inside page": _compile_label(
        rf"(?:back|inside|verso)(?:{_GAP}(?:page|cover))?(?=[\W\d_]*$)"
    ),
    "a scanning target": _compile_label(
        rf"(?:targets?|colou?r{_GAP}(?:chart|checker))(?=[\W\d_]*$)"
    ),
}
_COPY = re.compile(
    r"^(?:copy(?: \(\d+\))? of|kopie von|copie de|copia de)[ _]"
    r"|(?:[-_ ]+\(?(?:copy|kopie|copie|copia|duplicate|コピー)(?: ?\d\d?)?\)?"
    r"|のコピー| ?\(\d\d?\)){1,4}$",
    re.I,
)
_HASH = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{20,}", re.I)
_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,12})[\W_]*$")
_LAST_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[\W_]{0,3}$")
_COUNTER_LABEL = re.compile(
    r"(?<![a-z])(?:img|image|dsc[nf]?|scan|frame|page|pg|p|seq|no|nr|reel|roll|file|f)[-_. ]?$",
    re.I,
)
_TIME_OF_DAY = re.compile(r"[-_ T]*(?:at )?(?:[0-2]\d[0-5]\d[0-5]\d|\d\d?[-.:]\d\d[-.:]\d\d|WA\d)")
_BRITISH_LIBRARY = re.compile(rf"(\d{{7}})_{YEAR}\d{{4}}(?:_(\d{{4}}))?")
_DELPHER = re.compile(
    r"[A-Z][A-Z0-9]{2,9}_(?:[a-zA-Z][a-zA-Z0-9]{2,9}_)?(\d{9})_(?:mpeg21|(\d{3,4}))(?:_\w+)?"
)
_INTERNET_ARCHIVE = re.compile(
    rf"(sim_[^_]+)_([^_]*?{YEAR}[^_]*)((?:_[^_]+){{0,3}}?)(?:_(0\d{{3}})|_jp2|_tif)?"
)


def split_name(path: str) -> tuple[str, str]:
    """Return the file name's stem, and its extension in lower case."""
    name = path.rpartition("/")[2]
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot else (name, "")


def get_stem(path: str) -> str:
    return normalize_name(split_name(path)[0])


def normalize_name(text: str) -> str:
    """Apply NFKC, and remove copy markers such as "Copy of x" and "x (1)"."""
    text = text[:_MAX_NAME_LENGTH]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("–", "-")
    elif not (")" in text or "op" in text.lower() or "dup" in text.lower()):
        return text  # `_COPY` is slow, and cannot match
    return _COPY.sub("", text)


def parse_name(text: str) -> ParsedName:
    """Parse a normalized directory name or file stem."""
    text = text[:_MAX_NAME_LENGTH]
    if "_" in text and (name := _parse_archive_name(text)):
        return name
    match = find_date(text)
    if match and not _is_issue_date(text, match):
        # An LCCN or a counter can match as a date and mask the real one.
        match = find_date(text[: match.start] + "x" * len(match.date.text) + text[match.end :])
        if match and not _is_issue_date(text, match):
            match = None
    return parse_around_date(text, match)


def parse_around_date(text: str, match: DateMatch | None = None) -> ParsedName:
    """Parse the text before and after the date `match`, or all of it if `match` is None."""
    if not match:
        return _parse_part(text, False)
    date, start, end = match
    # Without its leading counter the prefix repeats across files, and hits the cache.
    prefix = text[:start]
    if date.day and prefix[:3].isdigit():
        prefix = prefix.lstrip("0123456789")
    season = "" if date.day else "".join(filter(parse_season, _tokenize(date.text)))
    while not date.day and (word := _LAST_WORD.search(prefix)):
        if not (month := parse_first_month(word[1])):
            break
        prefix, season = prefix[: word.start()], fold_accents(word[1])
        if date.text[0].isalpha():  # "Dec-Jan 1923" begins in 1922
            date = date._replace(year=date.year - int(month > date.month), month=month)
    left, right = _parse_part(prefix, False), _parse_part(text[end:], True)
    page = left.page if right.page is None else right.page
    issue = right.issue
    if not date.day:
        numbers = _tokenize(prefix) if page == 1 else []
        labelled = [number.lower().lstrip("0") or "0" for number in _ISSUE.findall(prefix)]
        issue = "-".join(filter(None, [*(labelled or filter(str.isdigit, numbers)), season, issue]))
    return ParsedName(
        date,
        left.archive_id or right.archive_id,
        left.words,
        right.words,
        right.edition or left.edition,
        issue,
        page,
        right.counter,
        right.reel or left.reel,
        right.exclusion or left.exclusion,
    )


def normalize_edition(text: str) -> str:
    """Return the canonical spelling: `a`, `ed-1`, `01` and `Morning` are all "1"."""
    word = re.sub(r"(?<![a-z])(?:edition|ausgabe|ed)(?![a-z])", "", fold_accents(text))
    word = word.strip("-_. ")
    if number := re.fullmatch(r"(\d{1,12})(?:st|nd|rd|th|\.0)?", word):
        return str(int(number[1]))
    if len(word) == 1 and "a" <= word <= "z":
        return str(ord(word) - ord("a") + 1)
    return _EDITIONS.get(word, word)


def parse_page(cell: str) -> int:
    """Parse a page number such as `3`, `3.0`, `p. 3` or `front`. Raises ValueError."""
    text = unicodedata.normalize("NFKC", cell).strip()
    if number := re.fullmatch(r"'?[Aa]?(\d{1,6})(?:[.,]0+)?", text) or _PAGE.fullmatch(text):
        return int(number[number.lastindex or 1])
    if _FRONT.fullmatch(text):
        return 1
    raise ValueError(f"'{cell}' is not a page number; write 1 for a front page")


def _parse_archive_name(text: str) -> ParsedName | None:
    """Parse a name in the convention of the British Library, Delpher or the Internet Archive."""
    if match := _BRITISH_LIBRARY.fullmatch(text):
        date = ParsedDate(text[8:16], int(text[8:12]), int(text[12:14]), int(text[14:16]))
        return ParsedName(date, match[1], page=int(match[2]) if match[2] else None)
    if match := _DELPHER.fullmatch(text):
        return ParsedName(edition=str(int(match[1])), page=int(match[2]) if match[2] else None)
    match = _INTERNET_ARCHIVE.fullmatch(text)
    if not match or not (dated := find_date(match[2]) or find_date(match[2][:4])):
        return None
    issue, counter = "-".join(_tokenize(match[3])), match[4] or ""
    exclusion = "an index" if "index" in issue or "contents" in issue else ""
    return ParsedName(dated.date, match[1], issue=issue, counter=counter, exclusion=exclusion)


def _is_issue_date(text: str, match: DateMatch) -> bool:
    """False for the digits of an LCCN, a hash, a counter or a camera's timestamp."""
    date, start, end = match
    if date.day and 0 < date.year < FIRST_DIGITAL_YEAR and not text[start - 1 : start].isalpha():
        return not text[end : end + 1].isalpha() or not _HASH.search(text)
    for identifier in (*_LCCN.finditer(text), *_HASH.finditer(text)):
        if identifier.start() < end and start < identifier.end():
            return False
    if date.text.isdigit() and not date.day:
        return not _COUNTER_LABEL.search(text, 0, start)
    if date.year >= FIRST_DIGITAL_YEAR and _TIME_OF_DAY.match(text, end):
        return bool(extract_title(text[:start]))
    return True


def _tokenize(text: str) -> list[str]:
    return [token.lstrip("0") or "0" for token in re.findall(r"\d+|[^\W\d_]+", text.casefold())]


@lru_cache(maxsize=1 << 14)
def _parse_part(text: str, follows_date: bool) -> ParsedName:
    """Parse the text on one side of a date, removing each label that matches."""
    if text.isdecimal() and not follows_date:
        return ParsedName(counter=text[-12:])

    def pop_match(label: re.Pattern[str]) -> str:
        nonlocal text
        if not (match := label.search(text)):
            return ""
        text = text[: match.start()] + " " + text[match.end() :]
        return match[match.lastindex or 0]

    digest = pop_match(_HASH)
    lccn = pop_match(_LCCN).lower().replace(" ", "")
    edition = (follows_date and pop_match(_EDITION_AFTER_DATE)) or pop_match(_EDITION)
    reel = pop_match(_REEL)
    number = pop_match(_PAGE)
    exclusions = [exclusion for exclusion, label in _EXCLUSIONS.items() if pop_match(label)]
    front = pop_match(_FRONT)
    page = int(number) if number else 1 if front else None
    issue_parts = [digest, pop_match(_ISSUE), pop_match(_ISSUE)]
    words = extract_title(text)
    counter = pop_match(_LAST_NUMBER) if page is None else ""
    tokens = [token for token in _tokenize(text) if token.isdigit() or extract_title(token)]
    return ParsedName(
        archive_id=lccn,
        words=words,
        edition=normalize_edition(edition) if edition else "",
        issue="-".join([*(part.lower().lstrip("0") for part in issue_parts if part), *tokens]),
        page=page,
        counter=counter,
        reel=reel,
        exclusion=exclusions[0] if exclusions else "",
    )
