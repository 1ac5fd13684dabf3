"""Parses an ALTO file of any version into words in reading order."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from lxml import etree

from backnumber.align.readers.boxes import Box
from backnumber.formats.mets import get_base_name
from backnumber.formats.safe_xml import get_local_name

_MARGINS = ("TopMargin", "BottomMargin")  # running heads and folios


class Word(NamedTuple):
    text: str
    box: Box | None
    half: int = 0  # 1 or 2, of a word that is broken at a line's end
    full_word: str = ""


@dataclass(frozen=True)
class Line:
    words: list[Word]
    block: int
    page: int
    image: str
    size: float  # across its letters, in the file's unit
    is_vertical: bool
    in_margin: bool

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Alto(NamedTuple):
    lines: list[Line]
    # For each element's ID, the (line, word) of its first word and of the one after its last.
    spans: dict[str, tuple[tuple[int, int], tuple[int, int]]]


def read_alto(root: etree._Element, first_page: int | None, image: str = "") -> Alto:
    """`first_page` and `image`, from the METS file, override the ALTO file's own values."""
    alto = Alto([], {})
    image = image or get_base_name(root.findtext(".//{*}sourceImageInformation/{*}fileName") or "")
    for index, page in enumerate(root.iter("{*}Page")):
        stated = int(min(_get_number(page, "PHYSICAL_IMG_NR"), 9999))
        number = first_page + index if first_page else stated if stated > 0 else index + 1
        _read_element(page, alto, _measure_page(page), number, image)
    return alto


def _read_element(
    element: etree._Element, alto: Alto, extent: tuple[float, float], page: int, image: str
) -> None:
    start = len(alto.lines)
    if get_local_name(element) == "TextBlock":
        in_margin = any(
            get_local_name(ancestor) in _MARGINS for ancestor in element.iterancestors()
        )
        for line in element.iterfind("{*}TextLine"):
            index, words, sizes = len(alto.lines), list[Word](), []
            is_vertical = _get_number(line, "HEIGHT") > 2 * _get_number(line, "WIDTH") > 0
            for string, word in _iter_words(line, extent):
                alto.spans[string.get("ID", "")] = ((index, len(words)), (index, len(words) + 1))
                words.append(word)
                sizes.append(_get_number(string, "WIDTH" if is_vertical else "HEIGHT"))
            if words:
                size = median(sizes)
                alto.lines.append(Line(words, start, page, image, size, is_vertical, in_margin))
            alto.spans[line.get("ID", "")] = (index, 0), (len(alto.lines), 0)
    else:
        for child in element:
            _read_element(child, alto, extent, page, image)
    alto.spans[element.get("ID", "")] = (start, 0), (len(alto.lines), 0)


def _iter_words(
    line: etree._Element, extent: tuple[float, float]
) -> Iterator[tuple[etree._Element, Word]]:
    for string in line.iterfind("{*}String"):
        half = {"HypPart1": 1, "HypPart2": 2}.get(string.get("SUBS_TYPE", ""), 0)
        full_word = " ".join(string.get("SUBS_CONTENT", "").split()) if half else ""
        if (following := string.getnext()) is not None and get_local_name(following) == "HYP":
            half = 1
        text = " ".join(string.get("CONTENT", "").split())
        box = _parse_box(string, extent) or _parse_box(line, extent)
        yield string, Word(text, box, half, full_word)


def _parse_box(element: etree._Element, extent: tuple[float, float]) -> Box | None:
    left, top = _get_number(element, "HPOS"), _get_number(element, "VPOS")
    right, bottom = left + _get_number(element, "WIDTH"), top + _get_number(element, "HEIGHT")
    if right <= left or bottom <= top:
        return None
    width, height = extent
    return Box(left / width, top / height, right / width, bottom / height)


def _measure_page(page: etree._Element) -> tuple[float, float]:
    """A page need not state its size; its margins and blocks then show it."""

    def measure_axis(start: str, length: str) -> float:
        ends = (
            _get_number(child, start) + _get_number(child, length) for child in page.iter("{*}*")
        )
        return max(_get_number(page, length), 0) or max(ends) or 1

    return measure_axis("HPOS", "WIDTH"), measure_axis("VPOS", "HEIGHT")


def _get_number(element: etree._Element, name: str) -> float:
    try:
        value = float(element.get(name, 0))
    except ValueError:
        return 0
    return value if math.isfinite(value) else 0
