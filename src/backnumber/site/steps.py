"""Selecting the site's steps for a run."""

from collections.abc import Sequence
from typing import Any

from backnumber.engine.stage import Stage, Step
from backnumber.site import home, section_pages, unreadable
from backnumber.site.layout import comparison, title_page
from backnumber.site.newscasts import day_pages, year_pages
from backnumber.site.overviews import article_pages, article_texts
from backnumber.site.search import index

_RESULT_STAGES: tuple[Stage[Any], ...] = (
    title_page.STAGE,
    comparison.STAGE,
    day_pages.STAGE,
    year_pages.STAGE,
    article_pages.STAGE,
    article_texts.STAGE,
)


def plan_site_steps(job_steps: Sequence[Step]) -> list[Step]:
    """Return the stages downstream of `job_steps`, then the steps that every run has."""
    refs = {step.ref for step in job_steps}
    steps: list[Step] = []
    for stage in _RESULT_STAGES:
        if not refs.isdisjoint(stage.upstream):
            steps.append(stage)
            refs.add(stage.ref)
    return [*steps, index.STAGE, unreadable.build_stage(), section_pages.STAGE, home.STEP]
