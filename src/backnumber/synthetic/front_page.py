"""One day's front page: stories packed into a design's columns."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from operator import eq
from random import Random

from backnumber.synthetic.graphics import (
    PHOTOGRAPH_COUNT,
    crop_photograph,
    render_stain,
    render_stamp,
)
from backnumber.synthetic.masthead import get_masthead_box, render_masthead
from backnumber.synthetic.parameters import Design
from backnumber.synthetic.sheet import HEIGHT, PRINTED_AREA, WIDTH, Box, Sheet
from backnumber.synthetic.typesetting import Ink

_MIN_STORY_HEIGHT = 70


def draw_front_page(design: Design, height: int, random: Random) -> Ink:
    sheet = Sheet(height, random)
    top, bottom = (
        PRINTED_AREA.top + design.teaser_height,
        PRINTED_AREA.bottom - design.advert_height,
    )
    masthead = render_masthead(design.masthead, top, height)
    sheet.ink[: len(masthead)] = masthead
    if design.teaser_height:
        _draw_teasers(sheet, PRINTED_AREA.with_y_range(PRINTED_AREA.top, top - 6))
    layout_random = (
        Random(random.randrange(design.template_count)) if design.template_count else random
    )
    for box, columns, is_lead in _arrange_stories(
        design, PRINTED_AREA.with_y_range(top, bottom), layout_random
    ):
        _draw_story(sheet, design, box, columns, is_lead)
    if design.advert_height:
        _draw_adverts(sheet, PRINTED_AREA.with_y_range(bottom + 4, PRINTED_AREA.bottom))
    for blemish, probability, side in (render_stamp(), 0.04, 120), (render_stain(), 0.04, 220):
        if random.random() < probability:
            x, y = random.uniform(0, WIDTH - side), random.triangular(0, HEIGHT - side, 0)
            sheet.draw_stretched(blemish, Box(x, y, x + side, y + side))
    return sheet.ink


def _arrange_stories(design: Design, body: Box, random: Random) -> Iterator[tuple[Box, int, bool]]:
    """Yield (box, column count, is_lead) for each story, filling the shortest column first."""
    columns = [
        body.get_column(index, design.columns, design.gutter) for index in range(design.columns)
    ]
    masthead = get_masthead_box(design.masthead, body.top)
    column_bottoms = [
        masthead.bottom
        if column.right > masthead.left + 1 and column.left < masthead.right - 1
        else body.top
        for column in columns
    ]

    def allocate_box(first: int, count: int) -> Box:
        top = max(column_bottoms[first : first + count])
        bottom = top + random.uniform(130, 420)
        # Aligning `bottom` with a neighbour's allows a multi-column story below.
        levels = [*column_bottoms[max(first - 1, 0) : first + count + 1], body.bottom]
        nearby_levels = [y for y in levels if y > top + _MIN_STORY_HEIGHT and abs(y - bottom) < 60]
        bottom = max(nearby_levels, default=bottom)
        bottom = body.bottom if bottom > body.bottom - _MIN_STORY_HEIGHT else bottom
        column_bottoms[first : first + count] = [bottom] * count
        return Box(columns[first].left, top, columns[first + count - 1].right, bottom)

    if design.lead:
        yield allocate_box(*design.lead), design.lead[1], True
    while (level := min(column_bottoms)) < body.bottom:
        first = column_bottoms.index(level)
        max_span = min(len(list(takewhile(partial(eq, level), column_bottoms[first:]))), 3)
        count = (
            random.randint(2, max_span)
            if max_span > 1 and random.random() < design.spanning_probability
            else 1
        )
        yield allocate_box(first, count), count, False


def _draw_story(sheet: Sheet, design: Design, box: Box, count: int, is_lead: bool) -> None:
    random, gutter = sheet.random, design.gutter
    if design.rules and box.right < PRINTED_AREA.right - 1:
        _draw_column_rule(sheet, box, gutter)
    box = box.with_y_range(box.top + 2, box.bottom - gutter / 2)
    if random.random() < design.box_probability and not is_lead:
        sheet.draw_frame(box, 2.5)
        box = box.inset(7)
        if design.nested_boxes and box.height > 150:
            inner = box.with_y_range(box.bottom - 60, box.bottom)
            sheet.fill(inner, 50)
            sheet.draw_frame(inner, 1.5)
            sheet.draw_headline(inner.inset(6), 12, lines=4)
            box = box.with_y_range(box.top, inner.top - 4)
    elif box.bottom < PRINTED_AREA.bottom - _MIN_STORY_HEIGHT:
        sheet.draw_rule(box, box.bottom)
    size = design.headline_size * (2 if is_lead else 1.5 if count > 1 else 1)
    lines = random.randint(1, 2) if box.height > 5 * size else 1
    box = sheet.draw_headline(box, size, lines, design.rules, capitals=size < 14)
    image_columns = 0
    image_bottom = box.top + min(box.height * 0.6, random.uniform(80, 170))
    if random.random() < design.image_probability * (2 if count > 1 else 0.6) and box.height > 110:
        image_columns = random.randint(1, min(count, 2))
        area = box.with_y_range(box.top, image_bottom)
        area = area._replace(left=box.get_column(count - image_columns, count, gutter).left)
        shape = sheet.to_pixels(area.width), sheet.to_pixels(area.height)
        sheet.draw_ink(crop_photograph(random.randrange(PHOTOGRAPH_COUNT), *shape), area)
    for index in range(count):
        top = image_bottom + 5 if index >= count - image_columns else box.top
        column = box.get_column(index, count, gutter).with_y_range(top, box.bottom - 2)
        sheet.draw_text(column)
        if design.rules and index < count - 1:
            _draw_column_rule(sheet, column, gutter)


def _draw_column_rule(sheet: Sheet, column: Box, gutter: float) -> None:
    middle = column.right + gutter / 2
    sheet.fill(Box(middle - 0.4, column.top, middle + 0.4, column.bottom))


def _draw_teasers(sheet: Sheet, band: Box) -> None:
    sheet.draw_rule(band, band.bottom - 2, 2)
    for index in range(3):
        box = band.get_column(index, 3, 14)
        sheet.fill(box.with_y_range(box.top, box.top + 5))
        sheet.draw_headline(
            box.with_y_range(box.top + 8, box.bottom), (box.height - 14) / 2, 2, False
        )


def _draw_adverts(sheet: Sheet, band: Box) -> None:
    count = sheet.random.randint(2, 4)
    for index in range(count):
        box = band.get_column(index, count, 8)
        is_dark = sheet.random.random() < 0.3
        sheet.fill(box, 215 if is_dark else sheet.random.choice((0, 0, 45)))
        sheet.draw_frame(box, 3)
        box = sheet.draw_headline(box.inset(10), 30, capitals=True, knock_out=is_dark)
        sheet.draw_headline(box, 15, int(box.height // 15), knock_out=is_dark)
