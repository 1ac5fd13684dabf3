"""The parameters of a generated title: its designs, scanners and gaps.

Lengths on the page are in thousandths of the sheet's height, so they apply at any resolution.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal

# The content on either side of the name. With "columns", the text starts at the top of the sheet.
Ears = Literal["blank", "notices", "boxes", "columns"]
Dateline = Literal["rule", "double", "bar"]


@dataclass(frozen=True)
class Masthead:
    text: str = "The Daily Sample"
    span: tuple[float, float] = (0.0, 1.0)  # left and right edge, as shares of the printed width
    height: float = 90
    weight: int = 2  # 0 is light, 4 is black
    italic: bool = False
    white_on_black: bool = False
    logo: bool = False
    ears: Ears = "notices"
    dateline: Dateline = "double"


@dataclass(frozen=True)
class Design:
    columns: int
    masthead: Masthead = Masthead()
    gutter: float = 7
    rules: bool = True  # between columns
    headline_size: float = 11
    spanning_probability: float = 0.15  # that a story spans several columns
    lead: tuple[int, int] | None = None  # first column (from 0) and width of the daily top story
    box_probability: float = 0.0  # that a story is framed
    nested_boxes: bool = False
    image_probability: float = 0.0  # that a story has a photograph
    teaser_height: float = 0.0  # of a band of headlines above the masthead
    advert_height: float = 0.0  # of a band of adverts at the foot
    template_count: int | None = None  # recurring story arrangements; None: a new one daily


@dataclass(frozen=True)
class Scanner:
    paper: int = 232  # grey levels
    ink: int = 25
    gamma: float = 1.0
    vignette: float = 0.05  # share of the light lost in the corners
    blur: float = 0.0  # standard deviation, in thousandths of the height
    noise: float = 3.0  # standard deviation, in grey levels
    bitonal: bool = False
    film_border: bool = False  # black around the sheet
    margins: tuple[float, float] = (0.01, 0.01)  # beside and above the sheet, as shares of the scan
    skew: float = 0.5  # at most, in degrees
    shift: float = 0.008  # at most, as a share of the height
    size: float = 1.0  # the scan's height, as a multiple of the requested height


@dataclass(frozen=True)
class SampleTitle:
    """Each design and scanner applies from its date to the next. Gaps include both their ends."""

    name: str
    designs: tuple[tuple[date, Design], ...]
    scanners: tuple[tuple[date, Scanner], ...]
    gaps: tuple[tuple[date, date], ...]
    end: date

    @property
    def start(self) -> date:
        return self.designs[0][0]

    @property
    def boundaries(self) -> list[date]:
        """The first day of each design but the first."""
        return [day for day, _ in self.designs[1:]]

    def get_design(self, day: date) -> Design:
        return _get_value_on(self.designs, day)

    def get_scanner(self, day: date) -> Scanner:
        return _get_value_on(self.scanners, day)


def _get_value_on[T](history: tuple[tuple[date, T], ...], day: date) -> T:
    return next((value for start, value in reversed(history) if start <= day), history[0][1])
