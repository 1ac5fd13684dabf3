"""Any number of days of generated news, assembled from the words in news_words.toml."""

import random
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from backnumber.synthetic.news_files import (
    ExpectedLinks,
    Story,
    get_publication_date,
    write_newscast,
    write_papers,
)
from backnumber.synthetic.news_pages import Page, load_sites

from .boilerplate import expand_boilerplate

_WORD_LISTS = tomllib.loads(Path(__file__).with_name("news_words.toml").read_text("utf-8"))
_Words = Mapping[str, Sequence[str]]
_Event = dict[str, str]
_PARAGRAPH_COUNT, _SENTENCES_PER_PARAGRAPH = 7, 4  # after the lead: about 1,000 characters in all


def write_news_days(
    directory: Path, days: Sequence[date], article_count: int = 300, story_count: int = 30
) -> ExpectedLinks:
    """Write `newscasts/` and `papers/`; map (date, story id) to an article id or None.

    Half of a day's articles are in its evening paper and half in the next morning's. A day's
    files do not depend on the other days, and about one story in seven has no article.
    """
    sites, readings = list(map(expand_boilerplate, load_sites())), _WORD_LISTS["readings"]
    expected_links: ExpectedLinks = {}
    for day, pages, stories in _generate_days(days, article_count, story_count):
        write_papers(directory, pages, sites, readings, max_links=25)
        expected_links |= write_newscast(directory, day, stories)
    return expected_links


def write_news_tables(
    directory: Path, days: Sequence[date], article_count: int = 300, story_count: int = 30
) -> ExpectedLinks:
    """The same news as two Parquet files, named after the first day."""
    expected_links: ExpectedLinks = {}
    tables: dict[str, list[dict[str, object]]] = {"newscasts": [], "papers": []}
    for day, pages, stories in _generate_days(days, article_count, story_count):
        for number, story in enumerate(stories, 1):
            row: dict[str, object] = {
                "id": f"s{number}",
                "date": day,
                "title": story.title,
                "telops": story.telops,
            }
            tables["newscasts"].append(row)
            expected_links[day, f"s{number}"] = story.page.id if story.page else None
        tables["papers"] += [
            {"id": page.id, "date": page.date, "edition": page.edition, "headline": page.headline}
            | {"captions": page.captions[0], "body": "\n".join(page.paragraphs)}
            for page in pages
        ]
    for name, rows in tables.items():
        (directory / name).mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(rows), directory / name / f"{days[0]}.parquet")
    return expected_links


def _generate_days(
    days: Sequence[date], article_count: int, story_count: int
) -> Iterator[tuple[date, list[Page], list[Story]]]:
    words = {name: text.split() for name, text in _WORD_LISTS["words"].items()}
    words |= _WORD_LISTS["forms"]
    for day in days:
        rng = random.Random(day.toordinal())
        events = [_generate_event(rng, words) for _ in range(article_count)]
        pages = [
            _generate_page(rng, words, event, day, number) for number, event in enumerate(events)
        ]
        unused, stories = rng.sample(range(article_count), min(story_count, article_count)), []
        for number in range(story_count):
            if unused and number % 7 != 3:
                index = unused.pop()
                stories.append(_generate_story(rng, words, events[index], pages[index]))
            else:
                # In a town that is in the papers, so that the town does not reveal "no match".
                town = {"town": rng.choice(events)["town"]} if events else {}
                stories.append(
                    _generate_story(rng, words, _generate_event(rng, words) | town, None)
                )
        yield day, pages, stories


def _generate_event(rng: random.Random, words: _Words) -> _Event:
    def join_words(*names: str) -> str:
        return "".join(rng.choice(words[name]) for name in names)

    return {
        "town": join_words("name_start", "name_end", "town_kind"),
        "firm": join_words("name_start", "name_end", "firm_kind"),
        "thing": join_words("field", "facility"),
        "act": join_words("act"),
        "role": join_words("role"),
        "figure": f"{rng.randrange(2, 900)}{join_words('unit')}",
    }


def _generate_page(
    rng: random.Random, words: _Words, event: _Event, day: date, number: int
) -> Page:
    count = _PARAGRAPH_COUNT * _SENTENCES_PER_PARAGRAPH
    argument_columns = (
        rng.choices(words[name], k=count) for name in ("field", "matter", "matter", "act")
    )
    sentences = [
        template.format(*arguments, **event)
        for template, *arguments in zip(
            rng.choices(words["sentence"], k=count), *argument_columns, strict=True
        )
    ]
    paragraphs = [
        "".join(sentences[offset : offset + _SENTENCES_PER_PARAGRAPH])
        for offset in range(0, count, _SENTENCES_PER_PARAGRAPH)
    ]
    headline, caption, lead = (
        rng.choice(words[part]).format(day=day.day, **event)
        for part in ("headline", "caption", "lead")
    )
    edition = "morning" if number // 4 % 2 else "evening"  # four sites in each edition
    return Page(
        get_publication_date(day, edition),
        edition,
        f"a{number:03}",
        headline,
        [caption],
        [lead, *paragraphs],
    )


def _generate_story(rng: random.Random, words: _Words, event: _Event, page: Page | None) -> Story:
    telops = [template.format_map(event) for template in rng.sample(words["telop"], 4)]
    return Story(rng.choice(words["title"]).format_map(event), telops, page)
