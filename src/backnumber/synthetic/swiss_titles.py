"""Two titles drawn from the era lists in "Layout Analysis on Newspaper Archives".

The years, column counts and kinds of change are the paper's. The scanners and gaps are invented.
"""

from dataclasses import replace
from datetime import date

from backnumber.synthetic.parameters import Design, Masthead, SampleTitle, Scanner

_FLATBED = Scanner()
_MICROFILM = Scanner(
    paper=206,
    ink=40,
    gamma=1.15,
    vignette=0.22,
    blur=1.1,
    noise=6,
    film_border=True,
    margins=(0.07, 0.04),
    skew=1.2,
    shift=0.016,
    size=1.15,
)


def _build_merged_designs(text: str) -> tuple[tuple[date, Design], ...]:
    boxed = Design(
        columns=5,
        masthead=Masthead(text.upper(), height=105, white_on_black=True, dateline="rule"),
        gutter=14,
        rules=False,
        headline_size=17,
        spanning_probability=0.5,
        lead=(1, 3),
        box_probability=0.55,
        nested_boxes=True,
        image_probability=0.3,
        template_count=3,
    )
    classic = Design(
        columns=6,
        masthead=Masthead(text, (0.05, 0.95), 100, weight=1, italic=True, ears="blank"),
        gutter=11,
        headline_size=16,
        spanning_probability=0.5,
        lead=(0, 4),
        box_probability=0.05,
        image_probability=0.3,
        teaser_height=68,
    )
    return (date(1992, 1, 1), boxed), (date(1996, 1, 1), classic)


_JDG_1900 = Design(
    6, Masthead("JOURNAL DE GENEVE", (1 / 6, 5 / 6), 80), gutter=6, spanning_probability=0.05
)
_JDG_1916 = Design(4, Masthead("JOURNAL DE GENEVE", height=90), gutter=12, headline_size=13)
_JDG_1932 = replace(
    _JDG_1916, masthead=replace(_JDG_1916.masthead, span=(0.15, 0.85), height=100), lead=(0, 2)
)
_JDG_1965 = replace(
    _JDG_1932,
    masthead=replace(_JDG_1932.masthead, ears="boxes", dateline="bar"),
    box_probability=0.3,
    image_probability=0.08,
)
_JDG_1969 = Design(
    columns=4,
    masthead=Masthead(
        "Journal de Geneve", (0.25, 1), 125, weight=4, logo=True, ears="columns", dateline="rule"
    ),
    gutter=20,
    rules=False,
    headline_size=20,
    spanning_probability=0.45,
    lead=(1, 3),
    box_probability=0.3,
    image_probability=0.2,
)

JDG = SampleTitle(
    name="JDG",
    designs=(
        (date(1900, 1, 1), _JDG_1900),
        (date(1916, 1, 1), _JDG_1916),
        (date(1932, 1, 1), _JDG_1932),
        (date(1965, 1, 1), _JDG_1965),
        (date(1969, 1, 1), _JDG_1969),
        *_build_merged_designs("Journal de Geneve et Gazette"),
    ),
    scanners=((date(1900, 1, 1), _MICROFILM), (date(1950, 7, 1), _FLATBED)),
    gaps=(
        (date(1907, 3, 1), date(1907, 8, 31)),
        (date(1940, 1, 1), date(1941, 12, 31)),
        (date(1980, 9, 1), date(1980, 11, 30)),
    ),
    end=date(1998, 12, 31),
)

_GDL_1900 = Design(
    6, Masthead("Gazette de Lausanne", (1 / 6, 5 / 6), 88, 3), 6, spanning_probability=0.05
)
_GDL_1946 = Design(
    columns=7,
    masthead=Masthead("GAZETTE DE LAUSANNE", (1 / 7, 6 / 7), 76, 3),
    gutter=13,
    headline_size=12,
    spanning_probability=0.35,
    image_probability=0.06,
)
_GDL_1967 = Design(
    columns=5,
    masthead=Masthead("Gazette de Lausanne", (0.2, 1), 105, 3, ears="columns", dateline="rule"),
    gutter=12,
    headline_size=15,
    spanning_probability=0.35,
    box_probability=0.1,
    image_probability=0.15,
    advert_height=135,
)
_GDL_1971 = Design(
    columns=6,
    masthead=Masthead("GAZETTE DE LAUSANNE", height=78),
    gutter=10,
    headline_size=15,
    spanning_probability=0.4,
    lead=(0, 4),
    image_probability=0.15,
    teaser_height=52,
)
_GDL_1974 = Design(
    columns=4,
    masthead=Masthead("Gazette de Lausanne", (0, 0.78), 120, 4, ears="boxes", dateline="bar"),
    gutter=24,
    rules=False,
    headline_size=22,
    spanning_probability=0.45,
    box_probability=0.15,
    image_probability=0.2,
)

GDL = SampleTitle(
    name="GDL",
    designs=(
        (date(1900, 1, 1), _GDL_1900),
        (date(1946, 1, 1), _GDL_1946),
        (date(1967, 1, 1), _GDL_1967),
        (date(1971, 1, 1), _GDL_1971),
        (date(1974, 1, 1), _GDL_1974),
        *_build_merged_designs("Gazette de Lausanne et Journal"),
    ),
    scanners=(
        (date(1900, 1, 1), replace(_FLATBED, paper=218, ink=45, gamma=0.9)),
        (date(1924, 4, 1), replace(_MICROFILM, paper=200, margins=(0.04, 0.06), size=1.1)),
        (date(1983, 10, 1), replace(_FLATBED, paper=244, ink=10)),
    ),
    gaps=(
        (date(1912, 1, 1), date(1913, 12, 31)),
        (date(1935, 5, 1), date(1935, 12, 31)),
        (date(1957, 2, 1), date(1957, 4, 30)),
    ),
    end=date(1998, 12, 31),
)
