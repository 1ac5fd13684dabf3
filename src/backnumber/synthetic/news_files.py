"""Writing generated newscasts and papers, with the expected links between them."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from backnumber.synthetic.files import write_if_absent
from backnumber.synthetic.news_pages import Page, Site, render_article

ExpectedLinks = dict[tuple[date, str], str | None]


class Story(NamedTuple):
    """A story of the evening newscast, with the page on the same event."""

    title: str
    telops: Sequence[str]
    page: Page | None


def get_publication_date(day: date, edition: str) -> date:
    """A day's events are in its evening paper or the next morning's."""
    return day + timedelta(edition == "morning")


def write_newscast(directory: Path, day: date, stories: Sequence[Story]) -> ExpectedLinks:
    expected_links: ExpectedLinks = {}
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["id", "date", "time", "title", "telops"])
    for number, story in enumerate(stories, 1):
        story_id = f"{day:%Y%m%d}-{number:02}"
        writer.writerow([story_id, day, "19:00", story.title, "\n".join(story.telops)])
        expected_links[day, story_id] = story.page.id if story.page else None
    write_if_absent(directory / "newscasts" / f"{day}.csv", text.getvalue().encode)
    return expected_links


def write_papers(
    directory: Path,
    pages: Sequence[Page],
    sites: Sequence[Site],
    readings: Mapping[str, str],
    max_links: int,
) -> None:
    headlines = [page.headline for page in pages] * 2
    link_count = min(len(pages) - 1, max_links)
    for index, page in enumerate(pages):
        related_headlines = headlines[index + 1 : index + 1 + link_count]
        render = partial(
            render_article, page, sites[index % len(sites)], related_headlines, readings
        )
        write_if_absent(directory / "papers" / f"{page.id}.html", render)
