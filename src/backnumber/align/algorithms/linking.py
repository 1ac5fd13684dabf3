"""One broadcast day's stories and papers, as rows of the `links` table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from backnumber.align.algorithms import baseline
from backnumber.align.algorithms.day import NONE, describe_day
from backnumber.align.algorithms.matching import matched_words
from backnumber.align.algorithms.model import Model, confidences
from backnumber.align.algorithms.pairing import CandidateWindow
from backnumber.align.algorithms.query import Query
from backnumber.align.algorithms.shortlist import Mask
from backnumber.align.algorithms.window import PARTS, Text
from backnumber.align.method.telops import INFORMATIVE
from backnumber.formats.urls import redact_urls
from backnumber.text.searchable import find_original_spelling

if TYPE_CHECKING:
    from backnumber.align.settings import LinkOptions

# With calibrated confidences, F1 peaks when the threshold is half of it. Two headlines often share
# a running story's name and nothing else, so a link on a headline alone needs more.
_THRESHOLDS = {True: 0.45, False: 0.6}

Row = dict[str, Any]


class Choice(NamedTuple):
    article: int
    confidence: float
    score: float | None = None


_get_text_key = itemgetter("date", "id", *PARTS)


@lru_cache(maxsize=1024)
def _build_text(day: date, id: str, *parts: str) -> Text:
    """Neighbouring days share candidate articles, and a worker is given such days together."""
    return Text(*parts)


def refers_to_article(correction: Row, article: Row) -> bool:
    same_day = correction["article_date"] in (None, article["date"])
    # A source that no run has named since may still be stored with credentials in its ids.
    return same_day and redact_urls(correction["article_id"] or "") == redact_urls(article["id"])


def group_by_story(corrections: Sequence[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for correction in corrections:
        groups[correction["story_id"]].append(correction)
    return groups


@dataclass(frozen=True)
class Broadcast:
    day: date
    stories: list[Row]
    articles: list[Row]
    options: LinkOptions

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(story["title"], list_informative_texts(story)) for story in self.stories]

    @cached_property
    def texts(self) -> list[Text]:
        return [_build_text(*_get_text_key(article)) for article in self.articles]

    @cached_property
    def eligible(self) -> list[Mask]:
        window = CandidateWindow(self.options.days_before, self.options.days_after)
        issues = [((row["date"] - self.day).days, row["edition"]) for row in self.articles]
        allows = cache(window.allows)
        masks = {
            minutes: np.array([allows(minutes, *issue) for issue in issues], bool)
            for minutes in {story["minutes"] for story in self.stories}
        }
        return [masks[story["minutes"]] for story in self.stories]

    def meets_threshold(self, choice: Choice) -> bool:
        if choice.score is not None:
            return choice.score >= (self.options.threshold or baseline.THRESHOLD)
        default = _THRESHOLDS[self.texts[choice.article].has_body]
        return choice.confidence >= (self.options.threshold or default)

    def rank_articles(self, model: Model) -> list[list[Choice]]:
        """Return each story's most probable articles, best first."""
        if not self.articles:
            return [[] for _ in self.stories]
        candidates = (
            self._score_by_paper()
            if self.options.method == "paper"
            else self._score_by_model(model)
        )
        return [sorted(choices, key=lambda choice: -choice.confidence) for choices in candidates]

    def link_stories(self, model: Model, corrections: Sequence[Row] = ()) -> list[Row]:
        groups = group_by_story(corrections)
        return [
            self._build_link(index, choices, groups[self.stories[index]["id"]])
            for index, choices in enumerate(self.rank_articles(model))
        ]

    def _score_by_model(self, model: Model) -> list[list[Choice]]:
        day = describe_day(self.queries, self.texts, self.eligible)
        return [
            [Choice(i, round(c, 4)) for i, c in zip(indices, row, strict=False) if i != NONE]
            for indices, row in zip(
                day.articles.tolist(), confidences(day, model).tolist(), strict=True
            )
        ]

    def _score_by_paper(self) -> list[list[Choice]]:
        """The confidence is no probability here: it only puts the threshold at one half."""
        threshold = self.options.threshold or baseline.THRESHOLD
        articles = [baseline.article_words([row[part] for part in PARTS]) for row in self.articles]
        candidates = []
        for story, eligible in zip(self.stories, self.eligible, strict=True):
            words = baseline.story_words(story["title"], list_informative_texts(story))
            scores = {
                int(i): baseline.reliability(words, articles[i]) for i in np.flatnonzero(eligible)
            }
            candidates.append([Choice(i, s / (s + threshold), s) for i, s in scores.items() if s])
        return candidates

    def _build_link(self, index: int, ranked: list[Choice], corrections: list[Row]) -> Row:
        chosen = ranked[0] if ranked and self.meets_threshold(ranked[0]) else None
        decided_by = "model"
        decisions, is_unmatched = self._resolve_corrections(index, corrections)
        allowed = [choice for choice in ranked if decisions.get(choice.article, True)]
        confirmed = [article for article, is_confirmed in decisions.items() if is_confirmed]
        if confirmed:
            best = next(
                (choice.article for choice in ranked if choice.article in confirmed), confirmed[0]
            )
            chosen, decided_by = Choice(best, 1.0), "user"
        elif is_unmatched:
            chosen, decided_by = None, "user"
        elif chosen and chosen not in allowed:
            chosen = allowed[0] if allowed and self.meets_threshold(allowed[0]) else None
            decided_by = "model" if chosen else "user"
        others = [choice for choice in allowed if not chosen or choice.article != chosen.article]
        best_seen = chosen or (others[0] if others and decided_by == "model" else Choice(0, 0.0))
        row = {
            "date": self.day,
            "story_id": self.stories[index]["id"],
            "confidence": round(best_seen.confidence, 6),
            "score": best_seen.score,
            "terms": [],
            "evidence": [],
            "candidates": int(self.eligible[index].sum()),
            "decided_by": decided_by,
        }
        if chosen:
            article, evidence = (
                self.articles[chosen.article],
                self._collect_evidence(index, chosen.article),
            )
            row |= {"article_date": article["date"], "article_id": article["id"]}
            row |= {"terms": [item["term"] for item in evidence], "evidence": evidence}
        if others:
            second = self.articles[others[0].article]
            row |= {"runner_up_date": second["date"], "runner_up_id": second["id"]}
            row["runner_up_confidence"] = round(others[0].confidence, 6)
        return row

    def _resolve_corrections(
        self, story: int, corrections: list[Row]
    ) -> tuple[dict[int, bool], bool]:
        """Return the last decision on each article, and whether the story was marked unmatched.

        `corrections` are oldest first. A confirmation replaces every earlier one.
        """
        decisions: dict[int, bool] = {}
        is_unmatched = False
        for correction in corrections:
            article_indices = [
                index
                for index, row in enumerate(self.articles)
                if refers_to_article(correction, row)
            ]
            if correction["confirmed"] and (article_indices or correction["article_id"] is None):
                is_unmatched = not article_indices
                decisions = {
                    index: False for index, is_confirmed in decisions.items() if not is_confirmed
                }
            in_window = [index for index in article_indices if self.eligible[story][index]]
            decisions |= dict.fromkeys(in_window or article_indices, bool(correction["confirmed"]))
        return decisions, is_unmatched

    def _collect_evidence(self, story: int, article: int) -> list[Row]:
        query, text = self.queries[story], self.texts[article]
        evidence = []
        for word, spelling in matched_words(query, text).items():
            term = query.as_written(word)
            parts = [name for name, part in zip(PARTS, text.parts, strict=True) if spelling in part]
            written = [self.articles[article][name] for name in parts]
            in_article = term
            if written and not any(term in part for part in written):
                in_article = find_original_spelling(written[0], spelling)
            evidence.append(
                {"term": term, "in_story": "title" if word in query.title else "telop"}
                | {"article_term": in_article, "in_article": parts}
            )
        return evidence


def list_informative_texts(story: Row) -> list[str]:
    others = story["telops"][bool(story["title"]) :]
    if not others:  # subtitles count only where a title is all that was shown
        return str(story.get("subtitles") or "").splitlines()
    return [telop["text"] for telop in others if telop["kind"] in INFORMATIVE]
