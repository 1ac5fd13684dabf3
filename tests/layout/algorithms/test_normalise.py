from dataclasses import replace
from datetime import date

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from backnumber.layout.algorithms.arrays import PAGE_SHAPE
from backnumber.layout.algorithms.columns import count_columns, gutter_profile
from backnumber.layout.algorithms.normalise import as_scanned, is_blank, normalise
from backnumber.layout.algorithms.signature import SIGNATURE_BYTES, signature
from backnumber.layout.algorithms.skew import skew_degrees
from backnumber.synthetic import JDG, render_page

DAY = date(1955, 3, 4)
LEVEL = replace(JDG.get_scanner(DAY), skew=0, shift=0)


def scan(**design):
    designs = ((JDG.start, replace(JDG.get_design(DAY), **design)),)
    return render_page(replace(JDG, designs=designs, scanners=((JDG.start, LEVEL),)), DAY, 420)


def likeness(first, second):
    blurred = [cv2.GaussianBlur(each.page, (0, 0), 2).ravel() for each in (first, second)]
    return np.corrcoef(blurred)[0, 1]


@pytest.mark.parametrize("degrees", [-4, -1.2, 0, 0.5, 3])
def test_skew_is_found(degrees):
    turned = scan().rotate(degrees, Image.Resampling.BICUBIC, fillcolor=230)
    assert skew_degrees(np.asarray(turned)) == pytest.approx((-degrees, -degrees), abs=0.2)


@pytest.mark.parametrize("border", [10, 70, 255])
def test_another_scanner_gives_the_same_page(border):
    page = scan()
    turned = page.rotate(1.5, Image.Resampling.BICUBIC, expand=True, fillcolor=border)
    other = np.pad(turned, ((40, 8), (12, 55)), constant_values=border) / 255
    other = (20 + 170 * other**1.4 * np.linspace(1, 0.85, other.shape[1])).astype(np.uint8)
    assert likeness(normalise(np.asarray(page)), normalise(other)) > 0.9
    assert likeness(as_scanned(np.asarray(page)), as_scanned(other)) < 0.5


def test_a_coloured_frame_is_kept_and_a_black_one_removed():
    def edge(colour):
        page = scan().convert("RGB")
        framed = Image.new("RGB", (page.width + 40, page.height + 40), colour)
        framed.paste(page, (20, 20))
        return normalise(np.asarray(framed)).page[100:300, :6].std()

    assert edge((220, 20, 30)) < 5 < edge((10, 10, 10))  # flat colour, against lines of text


@pytest.mark.parametrize("columns", range(2, 9))
def test_columns_are_counted_on_one_page(columns):
    page = normalise(np.asarray(scan(columns=columns, lead=None))).page
    assert count_columns(gutter_profile(page)) == columns


def test_only_an_empty_sheet_is_blank():
    sheet = np.random.default_rng(0).normal(220, 2, (400, 300)).astype(np.uint8)
    assert is_blank(sheet)
    assert not is_blank(np.asarray(scan()) // 4 + 150)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(32, 448),
    st.integers(32, 448),
    st.integers(1, 40),
    st.booleans(),
    st.integers(0, 99),
)
def test_any_picture_becomes_a_page_of_one_shape(rows, columns, cells, colour, seed):
    blocks = np.random.default_rng(seed).choice([0, 90, 255], (cells, cells, 3 if colour else 1))
    picture = cv2.resize(blocks.astype(np.uint8), (columns, rows), interpolation=cv2.INTER_NEAREST)
    with np.errstate(all="raise"):
        page = normalise(picture).page
        assert (page.shape, signature(page).shape) == (PAGE_SHAPE, (SIGNATURE_BYTES,))
