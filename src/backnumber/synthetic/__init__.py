"""Generated archives with known answers, for the demo."""

from backnumber.synthetic.archive import list_issue_dates, render_page, write_issues
from backnumber.synthetic.news_week import write_news_week
from backnumber.synthetic.overviews import write_overview_set
from backnumber.synthetic.parameters import Design, Masthead, SampleTitle, Scanner
from backnumber.synthetic.swiss_titles import GDL, JDG

__all__ = [
    "GDL",
    "JDG",
    "Design",
    "Masthead",
    "SampleTitle",
    "Scanner",
    "list_issue_dates",
    "render_page",
    "write_issues",
    "write_news_week",
    "write_overview_set",
]
