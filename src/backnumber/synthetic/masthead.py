"""The head of the page, which is the same every day of a design."""

from functools import lru_cache
from random import Random

from backnumber.synthetic.graphics import render_logo
from backnumber.synthetic.parameters import Masthead
from backnumber.synthetic.sheet import PRINTED_AREA, Box, Sheet
from backnumber.synthetic.typesetting import Ink, render_display_type

_DATELINE_HEIGHT = 22


def get_masthead_box(masthead: Masthead, top: float) -> Box:
    """Return the area that stories must not overlap."""
    box = PRINTED_AREA.with_y_range(top, top + masthead.height + _DATELINE_HEIGHT)
    return _restrict_to_span(masthead, box) if masthead.ears == "columns" else box


@lru_cache(maxsize=4)
def render_masthead(masthead: Masthead, top: float, sheet_height: int) -> Ink:
    """The top of a sheet, down to the dateline."""
    sheet = Sheet(sheet_height, Random(masthead.text))
    bounds = get_masthead_box(masthead, top)
    band = PRINTED_AREA.with_y_range(top, top + masthead.height - 5)
    name_box = _restrict_to_span(masthead, band)
    _draw_name(sheet, masthead, name_box)
    for ear in band._replace(right=name_box.left - 10), band._replace(left=name_box.right + 10):
        if ear.width > 45 and masthead.ears in ("notices", "boxes"):
            _draw_ear(sheet, ear, boxed=masthead.ears == "boxes")
    _draw_dateline(sheet, masthead, bounds.with_y_range(top + masthead.height, bounds.bottom - 6))
    return sheet.ink[: sheet.to_pixels(bounds.bottom)].copy()


def _restrict_to_span(masthead: Masthead, box: Box) -> Box:
    left, right = (box.left + share * box.width for share in masthead.span)
    return Box(left, box.top, right, box.bottom)


def _draw_name(sheet: Sheet, masthead: Masthead, box: Box) -> None:
    knock_out = masthead.white_on_black
    if knock_out:
        sheet.fill(box, 235)
    box = box.inset(8 if knock_out else 4)
    if masthead.logo:
        side = min(box.height, box.width / 4)
        emblem = Box(box.left, box.top, box.left + side, box.top + side)
        sheet.draw_stretched(render_logo(masthead.text[0]), emblem, knock_out)
        box = box._replace(left=emblem.right + 10)
    letters = box.with_y_range(box.top + 2, box.bottom - 16)
    sheet.draw_stretched(
        render_display_type(masthead.text, masthead.weight, masthead.italic), letters, knock_out
    )
    motto = Box(box.left + box.width / 6, box.bottom - 10, box.right - box.width / 6, box.bottom)
    sheet.draw_headline(motto, 10, capitals=True, knock_out=knock_out)


def _draw_ear(sheet: Sheet, box: Box, boxed: bool) -> None:
    if boxed:
        sheet.draw_frame(box, 3.5)
        box = box.inset(6)
        sheet.fill(box.with_y_range(box.top, box.top + 22), 240)
        box = sheet.draw_headline(box.inset(3), 17, capitals=True, knock_out=True)
        sheet.draw_headline(box, 14, lines=int(box.height // 14))
    else:
        sheet.draw_text(sheet.draw_headline(box.inset(4), 9, capitals=True))


def _draw_dateline(sheet: Sheet, masthead: Masthead, box: Box) -> None:
    is_bar = masthead.dateline == "bar"
    if is_bar:
        sheet.fill(box, 240)
    else:
        sheet.draw_rule(box, box.bottom - 2, 2.5 if masthead.dateline == "double" else 1.2)
    if masthead.dateline == "double":
        sheet.draw_rule(box, box.top, 1.2)
    for index in range(3):
        sheet.draw_headline(box.inset(3).get_column(index, 3, 70), 9, knock_out=is_bar)
