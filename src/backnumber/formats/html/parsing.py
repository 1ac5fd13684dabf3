"""Parses bytes into a document tree, and rejects data that cannot be a page."""

import codecs
import re
from contextlib import suppress

import numpy as np
import turbohtml
import turbohtml.detect  # registers the whatwg codecs
from turbohtml import Document, Element

from backnumber.formats.html.nesting import estimate_depth, may_be_flattened, reduce_nesting

MAX_BYTES = 16 << 20
MAX_TAGS = 100_000
MAX_DEPTH = 10_000

# Tried before the declaration, which is often wrong and which chardet believes too. The strictest
# is first: most EUC-JP is valid cp932, and so is English in cp1252, whereas cp1252 lacks 0x81,
# with which 、 and 。 begin in cp932. The 2004 table adds ① and ㈱ to EUC-JP.
_ENCODINGS = ("utf-8", "euc_jis_2004", "cp1252", "cp932")
# The browsers' decoders are four times as fast as Python's, but never stop at an error.
_WHATWG_CODECS = {"euc_jis_2004": "whatwg-euc-jp", "cp932": "whatwg-shift_jis"}
# Where this has kanji of its own, the browsers' EUC-JP has IBM's.
_JIS_2004 = re.compile(rb"euc[-_]?jis[-_]?(?:2004|x0213)", re.I)
# These accept nearly any bytes, so a wrong declaration of one would go undetected.
_LAX_ENCODINGS = ("iso-8859-1", "iso8859-1", "iso-8859-15", "latin1", "latin-1", "utf-16")
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UNDECODABLE = "the text is damaged or in an unknown encoding; save the page as UTF-8"
_PREFIX_BYTES = 2048
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


def parse_page(data: bytes) -> Document:
    """Raises ValueError with the cause and a hint."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"the page is larger than {MAX_BYTES >> 20} MB; save the article alone")
    if not data or data.isspace():
        raise ValueError("the page is empty; save it again")
    is_utf16 = data.startswith(_UTF16_BOMS)
    if data.startswith(b"%PDF") or (not is_utf16 and len(_CONTROL.findall(data, 0, 1024)) > 8):
        raise ValueError("this is binary data, not HTML; unpack it, or save the page as HTML")
    _check_structure(data)
    markup = _decode_page(data)
    if markup.isascii() and "\x1b$" in markup:  # ISO-2022-JP
        raise ValueError(_UNDECODABLE)
    tree = parse_markup(markup)
    return parse_markup(reduce_nesting(markup)) if may_be_flattened(tree) else tree


def parse_markup(markup: str) -> Document:
    return turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)


def get_body(tree: Document) -> Element | None:
    """None for a frameset."""
    return next(tree.iter_elements("body"), None)


def _decode_page(data: bytes) -> str:
    has_bom = data.startswith((codecs.BOM_UTF8, *_UTF16_BOMS))
    for encoding in () if has_bom else _ENCODINGS:
        with suppress(UnicodeError):
            return _decode_strictly(data, encoding)
    from bs4 import UnicodeDammit  # slow to import, and seldom needed

    decoded = UnicodeDammit(
        data, user_encodings=_ENCODINGS, exclude_encodings=_LAX_ENCODINGS, is_html=True
    )
    text = decoded.unicode_markup or ""
    if decoded.contains_replacement_characters and text.count("\ufffd") > 20:
        raise ValueError(_UNDECODABLE)
    return text.encode(errors="ignore").decode()


def _decode_strictly(data: bytes, encoding: str) -> str:
    if (codec := _WHATWG_CODECS.get(encoding)) and not _JIS_2004.search(data, 0, _PREFIX_BYTES):
        codecs.getincrementaldecoder(encoding)().decode(data[:_PREFIX_BYTES])  # fails early
        if "\ufffd" not in (text := data.decode(codec)):
            return text
    return data.decode(encoding)


def _check_structure(data: bytes) -> None:
    """HTML5 parsing takes time in proportion to tags × depth, so both are bounded before it."""
    tags = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("<"))  # faster than count()
    if tags > MAX_TAGS:
        raise ValueError(f"the page has more than {MAX_TAGS:,} tags; save the article alone")
    if tags > MAX_DEPTH and estimate_depth(data) > MAX_DEPTH:
        raise ValueError(f"tags are nested more than {MAX_DEPTH:,} deep; repair the markup")
