"""Headings for the same thing: their sections read alike and seldom share an article."""

import math
from collections.abc import Iterator, Sequence

from backnumber.overview.algorithms.heading_clusters import Cluster, largest_first
from backnumber.overview.algorithms.heading_texts import SectionTexts
from backnumber.text.words import extract_stems

ALIKE = 0.7
SELDOM = 0.5  # of the articles that two unrelated headings would share by chance
_DOUBT = 2
_NEARLY_BEST = 0.9
_USUAL_SHARE = 0.1


def merged_clusters(
    clusters: Sequence[Cluster], texts: SectionTexts, articles: int
) -> list[Cluster]:
    """Largest first, each cluster joins the larger one most like it, unless they stand together."""
    parts = largest_first(part for one in clusters for part in _without_companions(one, articles))
    likeness = texts.likeness(parts)
    groups: dict[int, Cluster] = {}  # by the part that leads them
    for at, part in enumerate(parts):
        alike = [
            lead for lead in groups if likeness[at, lead] >= _needed(part, groups[lead], articles)
        ]
        nearest = max(alike, key=lambda lead: likeness[at, lead], default=None)
        if nearest is not None and _seldom_together(part, groups[nearest], articles):
            groups[nearest] = Cluster(groups[nearest].uses | part.uses)
        else:
            groups[at] = part
    return largest_first(groups.values())


def own_headings(topics: Sequence[Cluster], texts: SectionTexts) -> list[Cluster]:
    """Each topic without the headings that name another topic too, or read like another."""
    names = [_usual_names(topic) for topic in topics]
    others = [(at, form) for at, topic in enumerate(topics) for form in topic.forms[1:]]
    leads = [topic.only(topic.forms[:1]) for topic in topics]
    likeness = texts.likeness([*leads, *(topics[at].only([form]) for at, form in others)])
    kept = [topic.forms[:1] for topic in topics]
    for (at, form), row in zip(others, likeness[len(topics) :, : len(topics)], strict=True):
        words = _name(topics[at], form)
        foreign = (name for other in names if other is not names[at] for name in other)
        names_another = any(name < words for name in foreign)
        if words in names[at] or (not names_another and row[at] >= _NEARLY_BEST * row.max()):
            kept[at].append(form)
    return [topic.only(forms) for topic, forms in zip(topics, kept, strict=True)]


def _name(cluster: Cluster, form: str) -> set[str]:
    return set(extract_stems(cluster.uses[form][0].heading))


def _usual_names(topic: Cluster) -> list[set[str]]:
    least = _USUAL_SHARE * len(topic.uses[topic.forms[0]])
    usual = topic.forms[:1] + [
        one for one in topic.forms[1:] if len(topic.uses[one]) > max(least, 2)
    ]
    return [name for form in usual if (name := _name(topic, form))]


def _needed(part: Cluster, lead: Cluster, articles: int) -> float:
    """A few sections can be alike by chance, so they must be more so.

    The doubt shrinks by e for each article that chance would have them share, and they do not.
    """
    avoided = _by_chance(part, lead, articles) - len(part.articles & lead.articles)
    return ALIKE + _DOUBT * math.exp(-max(avoided, 0)) / len(part.articles)


def _without_companions(cluster: Cluster, articles: int) -> Iterator[Cluster]:
    """Headings that share words may be two topics, as "Early life" beside "Later life" shows."""
    lead = cluster.only(cluster.forms[:1])
    kept = cluster.forms[:1]
    for form in cluster.forms[1:]:
        if _seldom_together(part := cluster.only([form]), lead, articles):
            kept.append(form)
        else:
            yield part
    yield cluster.only(kept)


def _seldom_together(one: Cluster, other: Cluster, articles: int) -> bool:
    return len(one.articles & other.articles) <= SELDOM * _by_chance(one, other, articles)


def _by_chance(one: Cluster, other: Cluster, articles: int) -> float:
    return len(one.articles) * len(other.articles) / articles
