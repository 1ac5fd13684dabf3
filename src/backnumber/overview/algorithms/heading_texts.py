"""What the sections under each heading say."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.heading_clusters import Cluster, tf_idf
from backnumber.text.searchable import fold_text
from backnumber.text.tokens import extract_nouns
from backnumber.text.words import STOP_WORDS, UNSPACED, stem_word

KEYWORDS = 8
_SECTIONS_A_FORM = 150
_FORMS_A_CLUSTER = 30
_CHARACTERS = 1_500
_PRIOR_PAIRS = 6
_WORD = re.compile(r"[^\W\d_]{3,}")
_READABLE_NOUN = re.compile(r"(?![ぁ-ん]+$)[^\W\d_]{2,}")


class SectionTexts:
    """TF-IDF vectors of the openings of a sample of the clusters' sections."""

    def __init__(self, clusters: Sequence[Cluster]):
        self._rows: dict[str, range] = {}
        self._spellings: dict[str, str] = {}
        documents: list[list[str]] = []
        articles: dict[str, set[int]] = defaultdict(set)
        words: Counter[str] = Counter()
        for cluster in clusters:
            for form in cluster.forms[:_FORMS_A_CLUSTER]:
                uses = cluster.uses[form]
                sample = uses[:: 1 + len(uses) // _SECTIONS_A_FORM]
                self._rows[form] = range(len(documents), len(documents) + len(sample))
                for use in sample:
                    own = set(map(stem_word, _words(use.title)))
                    words.update(found := _words(use.text[:_CHARACTERS]))
                    documents.append([term for term in map(stem_word, found) if term not in own])
                    for term in documents[-1]:
                        articles[term].add(use.article)
        for word, _ in words.most_common():
            self._spellings.setdefault(stem_word(word), word)
        self._vectors, self._terms = tf_idf(documents)
        # A word of one article alone tells of its subject, not of a kind of section.
        self._is_shared = np.array([len(articles[term]) > 1 for term in self._terms], dtype=bool)

    def likeness(self, clusters: Sequence[Cluster]) -> NDArray[Any]:
        """s(a, b) / √(s(a, a) s(b, b)), where s is the mean cosine of two different sections.

        This is the cosine of the centroids, less the noise that lowers it for rare headings:
        about 1 for sections of the same kind, however few.
        """
        members, vectors = self._members(clusters), self._vectors[:, self._is_shared]
        sizes = members.sum(axis=1)
        sums = members @ vectors
        products = (sums @ sums.T).toarray()
        within = products.diagonal() - members @ (vectors * vectors).sum(axis=1)
        pairs = sizes * (sizes - 1)
        if not (pairs > 0).any() or within.max() < 1e-9:
            return np.zeros(products.shape)
        # A rare heading is taken to be about as coherent as the others.
        usual = within.sum() / pairs.sum()
        coherence = np.sqrt((within + _PRIOR_PAIRS * usual) / (pairs + _PRIOR_PAIRS))
        scale = np.maximum(sizes, 1) * coherence
        return np.asarray(products / np.outer(scale, scale))

    def keywords(self, clusters: Sequence[Cluster]) -> list[tuple[str, ...]]:
        """The words highest in p ln(p / q): the shares of its and of other sections with them."""
        members = self._members(clusters)
        counts = (members @ (self._vectors > 0).astype(float)).toarray()
        sizes = members.sum(axis=1)[:, None]
        here = counts / np.maximum(sizes, 1)
        elsewhere = (counts.sum(axis=0) - counts + 0.5) / (sizes.sum() - sizes + 1)
        scores = here * np.log(np.maximum(here / elsewhere, 1)) * (counts >= np.minimum(sizes, 2))
        scores[here < here.max(axis=0, initial=0)] = 0  # a word marks one topic only
        return [
            tuple(
                self._spellings[self._terms[at]]
                for at in np.argsort(-row, kind="stable")[:KEYWORDS]
                if row[at] > 0
            )
            for row in scores
        ]

    def _members(self, clusters: Sequence[Cluster]) -> Any:
        from scipy.sparse import csr_array

        cells = [
            (at, row)
            for at, cluster in enumerate(clusters)
            for form in cluster.forms
            for row in self._rows.get(form, ())
        ]
        places = tuple(np.array(cells, dtype=int).reshape(-1, 2).T)
        return csr_array((np.ones(len(cells)), places), (len(clusters), self._vectors.shape[0]))


def _words(text: str) -> list[str]:
    plain = fold_text(text)
    if UNSPACED.search(plain):
        found = list(filter(_READABLE_NOUN.fullmatch, extract_nouns(plain)))
    else:
        found = _WORD.findall(plain)
    return [word for word in found if word not in STOP_WORDS]
