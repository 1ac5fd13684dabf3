"""Extraction of a publication's title from a name, by removing counters and filing words."""

import re
from functools import lru_cache

from backnumber.formats.dates.calendar_words import WEEKDAYS, fold_accents, parse_month

# Removed from either end of a title: "Herald scans", "img_herald".
_FILING = """
    scan scans scanned img imgs image images dsc dscn dscf pxl page pages pg seq file files issue
    issues frontpage frontpages covers box reel reels roll batch delivery copy master masters
    original originals thumb thumbs thumbnail thumbnails hires lowres highres cropped resized ocr
    jpg jpgs jpeg jpegs jp2 jp2s tif tifs tiff tiffs png pngs pdf pdfs webp backup rescan rescans
    microfilm download downloads from vom
"""
# Part of some titles ("Picture Post", "New Masses"), but never a whole title.
_GENERIC = """
    data archive archives archiv newspaper newspapers papers magazines titles collection library
    input inputs in output out source sources src raw full large medium small high low res hi lo
    new old more extra misc other others unsorted sorted final done processed converted edited
    access service derivative derivatives preservation print preview previews web color colour
    gray grey grayscale greyscale bw bitonal dpi px photo photos pic pics picture pictures front
    fronts folder dir set part vol volume disk disc drive cd dvd usb tape film fiche frame lot
    shipment deliveries batches boxes upload uploads export exports import incoming inbox transfer
    received copies duplicates dup late early first second year years month day week jahrgang
    ausgabe bilder seiten lieferung zeitungen numero doc document untitled screenshot lccn blip
    ndnp objects content assets media ver version v q no nr of and to s a
"""
_FILING_WORDS = frozenset(_FILING.split())
_GENERIC_WORDS = _FILING_WORDS | frozenset(_GENERIC.split()) - {"a"}

_SEPARATORS = r"\s_\-–.,;()\[\]#+~"
_TOKEN = re.compile(rf"[^{_SEPARATORS}]+")
_COUNTER = re.compile(
    r"""(?<![^\W_])(?:(?:box|part|batch|delivery|disk|disc|cd|dvd|folder|lot|scan|img|v|ver)
                      [-_.\ ]?\d+[a-z]?
                   | \d{4}[-–]\d\d | 0\d+ | \d{3,}(?:'?s|er|dpi|px)? )(?![^\W_])
      | (?<=[^\W\d_]{2})(?:0\d{1,3}|\d{3,4})(?![^\W_])""",
    re.VERBOSE | re.I,
)


@lru_cache(maxsize=4096)
def extract_title(text: str) -> str:
    """Return the title in `text`, a name without its date and labels, or "" if there is none."""
    text = _COUNTER.sub("", text)
    tokens = list(_TOKEN.finditer(text))
    words = [fold_accents(token[0]) for token in tokens]
    if all(_is_generic(word) for word in words):
        return ""
    first, last = 0, len(words) - 1
    while first < last and words[first] in _FILING_WORDS:
        first += 1
    while first < last and (
        words[last] in _FILING_WORDS or _is_weekday(words[last - 1], words[last])
    ):
        last -= 1
    return text[tokens[first].start() : tokens[last].end()]


def get_title_key(title: str) -> str:
    """Return a key that is equal for spellings such as `The Daily-Herald` and `daily_herald`."""
    words = _TOKEN.findall(fold_accents(title).replace("'", "").replace("’", ""))
    if len(words) > 1 and words[0] == "the":
        del words[0]
    return "".join(words)


def _is_generic(word: str) -> bool:
    letters = word.strip("0123456789")
    if not letters or word in _GENERIC_WORDS or letters in _GENERIC_WORDS:
        return True
    return (word in WEEKDAYS and word != "sun") or (len(word) > 3 and bool(parse_month(word)))


def _is_weekday(previous: str, word: str) -> bool:
    """Whether the last `word` is part of a date, unlike in "Mail on Sunday" or "Baltimore Sun"."""
    return word in WEEKDAYS and word != "sun" and previous not in ("on", "am", "du", "op", "del")
