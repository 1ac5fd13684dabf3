"""The demo's week of fictional newscasts and papers. Its text is in news_week.toml."""

from datetime import date
from pathlib import Path

from backnumber.synthetic.files import load_toml_resource
from backnumber.synthetic.news_files import (
    ExpectedLinks,
    Story,
    get_publication_date,
    write_newscast,
    write_papers,
)
from backnumber.synthetic.news_pages import Page, load_sites


def write_news_week(directory: Path) -> ExpectedLinks:
    """Write `newscasts/` and `papers/`; map (date, story id) to an article id or None."""
    week, sites = load_toml_resource("news_week.toml"), load_sites()
    expected_links: ExpectedLinks = {}
    for key, events in week["day"].items():
        day, pages, stories = date.fromisoformat(key), [], []
        for event in events:
            page = None
            if "headline" in event:
                page = Page(
                    get_publication_date(day, event["edition"]),
                    event["edition"],
                    event["name"],
                    event["headline"],
                    [event["caption"]] if "caption" in event else [],
                    event["body"].splitlines(),
                )
                pages.append(page)
            if "title" in event:
                stories.append(Story(event["title"], event["telops"], page))
        write_papers(directory, pages, sites, week["readings"], max_links=3)
        expected_links |= write_newscast(directory, day, stories)
    return expected_links
