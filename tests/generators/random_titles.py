"""Titles that no method was tuned on."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import get_args

from backnumber.synthetic.parameters import Dateline, Design, Ears, Masthead, SampleTitle, Scanner

_FIRST_WORDS = ("Morning", "Evening", "Daily", "Northern", "Harbour", "Valley", "County")
_LAST_WORDS = ("Courier", "Herald", "Ledger", "Beacon", "Messenger", "Chronicle", "Dispatch")
_SPANS = ((0.0, 1.0), (0.17, 0.83), (0.25, 1.0), (0.0, 0.72))


def generate_title(
    seed: int, start: date, end: date, changes: int, scanner_changes: int
) -> SampleTitle:
    """A title without gaps. A redesign is of the masthead, of the columns, or of everything.

    Every design lasts at least a third of an even share of the run, and so does every scanner.
    """
    if (end - start).days < max(changes, scanner_changes):
        raise ValueError(
            f"{start} to {end} has too few days for {max(changes, scanner_changes)} changes"
        )
    random = Random(seed)
    text = f"{random.choice(_FIRST_WORDS)} {random.choice(_LAST_WORDS)}"
    designs = [
        (start, _generate_design(random, _generate_masthead(random, text), random.randint(3, 8)))
    ]
    for day in _sample_change_dates(random, start, end, changes):
        designs.append((day, _generate_redesign(random, designs[-1][1])))
    scanners = [(start, _generate_scanner(random, film_border=random.random() < 0.4))]
    for day in _sample_change_dates(random, start, end, scanner_changes):
        scanners.append((day, _generate_scanner(random, not scanners[-1][1].film_border)))
    letters = "".join(chr(ord("A") + int(digit)) for digit in f"{abs(seed):03}")
    # A name with digits in it could be read as a date.
    return SampleTitle(f"R{letters}", tuple(designs), tuple(scanners), (), end)


def _sample_change_dates(random: Random, start: date, end: date, count: int) -> list[date]:
    days = (end - start).days + 1
    min_days = max(days // (3 * (count + 1)), 1)
    slack = sorted(random.randint(0, days - min_days * (count + 1)) for _ in range(count))
    return [start + timedelta(extra + min_days * number) for number, extra in enumerate(slack, 1)]


def _generate_redesign(random: Random, old: Design) -> Design:
    masthead = _generate_masthead(random, old.masthead.text, previous=old.masthead)
    columns = random.choice([count for count in range(3, 9) if count != old.columns])
    lead = old.lead and (0, min(old.lead[1], columns - 1))
    return random.choice(
        (
            replace(old, masthead=masthead),
            replace(old, columns=columns, lead=lead),
            _generate_design(random, masthead, columns),
        )
    )


def _generate_masthead(random: Random, text: str, previous: Masthead | None = None) -> Masthead:
    return Masthead(
        text=random.choice((text.upper(), text.title())),
        span=random.choice([span for span in _SPANS if not previous or span != previous.span]),
        height=random.randint(70, 130),
        weight=random.randint(1, 4),
        italic=random.random() < 0.2,
        white_on_black=random.random() < 0.12,
        logo=random.random() < 0.3,
        ears=random.choice(get_args(Ears)),
        dateline=random.choice(get_args(Dateline)),
    )


def _generate_design(random: Random, masthead: Masthead, columns: int) -> Design:
    modernity = random.random()
    gutter = round(6 + 14 * modernity * random.uniform(0.5, 1))
    return Design(
        columns=columns,
        masthead=masthead,
        gutter=gutter,
        rules=gutter < 10 or random.random() < 0.4,
        headline_size=round(10 + modernity * min(12, 60 / columns)),
        spanning_probability=0.05 + 0.5 * modernity,
        lead=(0, random.randint(2, columns - 1)) if random.random() < modernity else None,
        box_probability=random.uniform(0, 0.4) * modernity,
        nested_boxes=modernity > 0.8,
        image_probability=max(modernity - 0.3, 0) / 2,
        teaser_height=random.randint(45, 70) if random.random() < 0.15 else 0,
        advert_height=random.randint(90, 160) if random.random() < 0.2 else 0,
    )


def _generate_scanner(random: Random, film_border: bool) -> Scanner:
    min_margin, max_margin = (0.03, 0.08) if film_border else (0.0, 0.04)
    return Scanner(
        paper=random.randint(180, 245),
        ink=random.randint(10, 65),
        gamma=random.uniform(0.8, 1.4),
        vignette=random.uniform(0, 0.25),
        blur=random.uniform(0.3, 1.3),
        noise=random.randint(2, 7),
        bitonal=random.random() < 0.15,
        film_border=film_border,
        margins=(random.uniform(min_margin, max_margin), random.uniform(min_margin, max_margin)),
        skew=random.uniform(0.2, 1.5),
        shift=random.uniform(0.004, 0.018),
        size=random.uniform(0.9, 1.2),
    )
