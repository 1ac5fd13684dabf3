"""A template, learned from the headings of example articles (Sauper and Barzilay, 2009)."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import median
from typing import Literal

from backnumber.overview.algorithms.heading_clusters import Cluster, Use, bisected_clusters
from backnumber.overview.algorithms.heading_merges import merged_clusters, own_headings
from backnumber.overview.algorithms.heading_order import best_order, greedy_order, precedence
from backnumber.overview.algorithms.heading_texts import SectionTexts
from backnumber.overview.algorithms.template import Template, Topic
from backnumber.overview.readers.records import Example
from backnumber.text.searchable import fold_text
from backnumber.text.words import count_words

FAIR_SHARE = 0.2
MOST_TOPICS = 12
_CANDIDATE_CLUSTERS = 200
_NUMBERING = re.compile(
    r"""^(?: \d{1,2}(?:\.\d{1,2})*(?:[.):、](?!\d)|\s) | \(\w{1,2}\) | (?:[ivx]{1,4}|[a-h])[.)]\s
           | 第[\d一二三四五六七八九十]{1,3}[章節部] | [一二三四五六七八九十]{1,2}[、.]
        )[\s\-–—:]*(?=\w)""",
    re.VERBOSE | re.IGNORECASE,
)


@lru_cache(maxsize=50_000)
def heading_form(heading: str) -> str:
    """A heading without its case, width, spacing, numbering or closing punctuation."""
    form = "".join(_unnumbered(fold_text(heading)).replace("&", "and").split())
    return form.rstrip(":.。") or form


def induce_template(
    examples: Sequence[Example],
    method: Literal["default", "paper"] = "default",
    sections: int | None = None,
) -> Template:
    """At most `sections` topics, if that is given. Empty if no example has a section."""
    uses = _uses(examples)
    if not uses:
        return ()
    articles = len({use.article for found in uses.values() for use in found})
    k = round(sum(map(len, uses.values())) / articles)

    clusters = bisected_clusters(uses, max(_CANDIDATE_CLUSTERS, sections or 0))
    texts = SectionTexts(clusters)
    if method == "paper":
        kept = clusters[: sections or k]
    else:
        clusters = merged_clusters(clusters, texts, articles)
        common = sum(len(one.articles) >= max(2, FAIR_SHARE * articles) for one in clusters)
        kept = own_headings(clusters[: sections or min(max(k, common), MOST_TOPICS)], texts)

    kept.sort(key=lambda cluster: (cluster.mean_place, cluster.forms))  # settles ties in the order
    order = (greedy_order if method == "paper" else best_order)(precedence(kept))
    keywords = texts.keywords(kept)
    return tuple(_topic(kept[at], keywords[at]) for at in order)


def _unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", " ".join(heading.split()))


def _uses(examples: Sequence[Example]) -> dict[str, list[Use]]:
    """For each form, its first use in every article that has it."""
    uses = defaultdict(list)
    # Sorted, so that nothing below can depend on the order of the examples.
    for article, example in enumerate(sorted(examples, key=lambda one: (one.title, one.sections))):
        seen = {""}
        for at, (heading, text) in enumerate(example.sections):
            if (form := heading_form(heading)) not in seen and text.strip():
                seen.add(form)
                place = (at + 0.5) / len(example.sections)
                name = _unnumbered(heading).rstrip(":：") or heading
                uses[form].append(Use(article, place, name, example.title, text))
    return uses


def _topic(cluster: Cluster, keywords: tuple[str, ...]) -> Topic:
    heading, *also = (
        Counter(use.heading for use in cluster.uses[form]).most_common(1)[0][0]
        for form in cluster.forms
    )
    uses = [use for found in cluster.uses.values() for use in found]
    lengths = [count_words(use.text) for use in uses[:: 1 + len(uses) // 1000]]
    return Topic(heading, tuple(also), keywords, max(1, round(median(lengths))))
