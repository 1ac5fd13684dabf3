"""Known days, varied so that one model serves other archives than the one that it learns from."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from backnumber.align.algorithms.day import NONE, describe_day
from backnumber.align.algorithms.fitting import Example
from backnumber.align.algorithms.query import Query
from backnumber.align.algorithms.shortlist import Mask
from backnumber.align.algorithms.window import Text

_CROWD = 900
_PLACE_KANJI = "山川田野原松竹梅北南浜崎島沢森井岡谷浦津里星月花霧雲"
# The days as they are count for more than their variations.
_OWN_WEIGHT = 16.0


class KnownStory(NamedTuple):
    query: Query
    # The articles that tell its event, by identity; None if nobody has said.
    links: frozenset[Text] | None

    def is_told_in(self, articles: Sequence[Text]) -> bool:
        return bool(self.links and not self.links.isdisjoint(articles))


class KnownDay(NamedTuple):
    stories: list[KnownStory]
    articles: list[Text]
    eligible: list[Mask] | None = None


def examples(day: KnownDay, elsewhere: Sequence[KnownDay], random: Random) -> list[Example]:
    """The day as it is, and then its variations, with and without the articles' bodies."""
    given = _example(day, weight=_OWN_WEIGHT)
    variations = _Variations(day, elsewhere, random)
    cases = [*variations.of_stories(), *variations.of_papers(), *variations.small(given)]
    cases += variations.local()
    cases = [case for case in cases if case.stories and case.articles]
    return [
        given,
        *map(_example, cases),
        *(_example(case, bare=True) for case in (day, *cases, *variations.as_press())),
    ]


def _example(case: KnownDay, weight: float = 1, bare: bool = False) -> Example:
    stories, articles, eligible = case
    shown = [each.bare for each in articles] if bare else articles
    day = describe_day([each.query for each in stories], shown, eligible)
    is_link = [
        [place != NONE and story.is_told_in([articles[place]]) for place in places]
        for story, places in zip(stories, day.articles, strict=True)
    ]
    known = np.array([[story.links is not None] for story in stories])
    return Example(day, np.array(is_link), np.broadcast_to(known * weight, day.articles.shape))


class _Variations:
    def __init__(self, day: KnownDay, elsewhere: Sequence[KnownDay], random: Random) -> None:
        self._random = random
        self._stories, self._articles, _ = day
        self._strangers = self._some([each for far in elsewhere for each in far.articles], _CROWD)
        self._asides = [story.query.written for far in elsewhere for story in far.stories] or [""]

    def of_stories(self) -> Iterator[KnownDay]:
        """Fewer stories, shorter ones and longer ones."""
        yield KnownDay(self._some(self._stories, 30), self._articles)
        yield KnownDay([*map(self._shorter, self._some(self._stories, 40))], self._articles)
        longer = [*map(self._longer, self._some(self._stories, 80))]
        yield KnownDay(longer, self._articles + self._strangers[:200])

    def of_papers(self) -> Iterator[KnownDay]:
        """A thousand articles, half of the right ones, and papers that share few or no events."""
        half = self._some(self._articles, len(self._articles) // 2)
        yield KnownDay(self._some(self._stories, 100), self._articles + self._strangers)
        yield KnownDay(self._some(self._stories, 100), half + self._strangers[:300])
        told = [each for each in self._stories if each.is_told_in(half)]
        untold = [each for each in self._stories if not each.is_told_in(half)]
        yield KnownDay([*map(self._longer, untold[::2]), *untold[1::2]], half + self._strangers)
        for one_in in (8, 20):
            yield KnownDay(untold + self._some(told, len(untold) // one_in), half + self._strangers)

    def small(self, given: Example) -> Iterator[KnownDay]:
        """About four articles. In a real small paper they resemble the stories, as rivals do."""
        yield KnownDay(self._some(self._stories, 100), self._some(self._articles, 6))
        for _ in range(20):
            asked = self._some(range(len(self._stories)), 2)
            rivals = [
                self._articles[place]
                for story in asked
                for place in given.day.articles[story][~given.is_link[story]][1:2]
                if place != NONE
            ]
            others = self._some(self._articles, 2)
            told = self._some([each for each in self._stories if each.is_told_in(others)], 2)
            stories = [*(self._stories[story] for story in asked), *told]
            yield KnownDay([*dict.fromkeys(stories)], [*dict.fromkeys(rivals + others)])

    def local(self) -> Iterator[KnownDay]:
        """A small town's news, where unrelated reports name the same few places."""
        for _ in range(30):
            places = [self._place() for _ in range(3)]
            own = self._some(self._articles, self._random.choice((4, 8, 16)))
            moved = {
                each: (place := self._random.choice(places), each.set_in(place)) for each in own
            }
            told = self._some([each for each in self._stories if each.is_told_in(own)], 4)
            stories = []
            for story in dict.fromkeys(told + self._some(self._stories, 3)):
                links = [moved[each] for each in own if story.is_told_in([each])]
                place = links[0][0] if links else self._random.choice(places)
                title = story.query.written[: self._random.randint(14, 30)]
                query = self._random.choice((Query(f"{place} {title}"), Query(title, [place])))
                known = None if story.links is None else frozenset(text for _, text in links)
                stories.append(KnownStory(query, known))
            yield KnownDay(stories, [text for _, text in moved.values()])

    def as_press(self) -> Iterator[KnownDay]:
        """Several papers headline one event. Other stories' titles stand in for theirs."""
        told = self._some([each for each in self._stories if each.links], len(self._stories))
        headlines = {Text(each.query.written): each for each in told[::2]}
        stories = [
            KnownStory(query, frozenset(t for t, s in headlines.items() if s.is_told_in([*links])))
            for query, links in told[1::2]
            if links
        ]
        if stories:
            yield KnownDay(stories, [*headlines, *self._strangers])

    def _longer(self, story: KnownStory) -> KnownStory:
        """Television adds details that no article has, in the title or in other telops."""
        title = story.query.written
        aside = self._random.choice(self._asides)[self._random.randrange(12) :]
        query = Query(f"{title} {aside}") if self._random.random() < 0.6 else Query(title, [aside])
        return KnownStory(query, story.links)

    def _shorter(self, story: KnownStory) -> KnownStory:
        """A title on screen is a few words, and the rest may be in other telops or unsaid."""
        title, size = story.query.written, self._random.randint(10, 16)
        others = [title[size:]] * self._random.randint(0, 1)
        return KnownStory(Query(title[:size], others), story.links)

    def _place(self) -> str:
        return "".join(self._random.sample(_PLACE_KANJI, 2)) + self._random.choice("市町村")

    def _some[Item](self, items: Sequence[Item], count: int) -> list[Item]:
        return self._random.sample(items, min(count, len(items)))
