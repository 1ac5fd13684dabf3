"""The ranker: how much of an author's section would this sentence give, word for word?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.arrays import Floats
from backnumber.overview.algorithms.candidates import Candidate, Found
from backnumber.overview.algorithms.prose import addresses_reader
from backnumber.overview.algorithms.template import Template
from backnumber.overview.algorithms.topics import Topics, section_texts, topic_chances
from backnumber.overview.readers.records import Example
from backnumber.text.words import extract_stems

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The layers of a small neural network, each as weights and biases.
Network = list[tuple[Floats, Floats]]

# With fewer, `gains` goes by the topic and the common words alone.
MIN_TRAINING_EXAMPLES = 25
_CENTRALITY = 0  # its place among the features
_WEIGHED_FROM = 0.03
USUAL_BUDGET = 800


@dataclass(frozen=True)
class Pool:
    """A subject's candidates as arrays."""

    words: list[str]
    counts: csr_array  # sentences by words
    is_name: NDArray[np.bool_]  # for each word: whether it names the subject or its kind
    alone: Floats
    chances: Floats

    @classmethod
    def of(
        cls, topics: Topics, template: Template, subject: str, listed: Sequence[Candidate]
    ) -> Pool:
        from scipy.sparse import csr_array

        places: dict[str, int] = {}
        columns = [places.setdefault(word, len(places)) for each in listed for word in each.stems]
        rows = np.repeat(np.arange(len(listed)), [len(each.stems) for each in listed])
        counts = csr_array((np.ones(len(rows)), (rows, columns)), (len(listed), len(places)))
        is_name = np.isin(list(places), [*extract_stems(subject), *topics.kind_nouns])
        return cls(list(places), counts, is_name, *topic_chances(topics, template, subject, listed))


class TrainingSamples(NamedTuple):
    features: Floats
    gains: Floats
    weights: Floats


def features(
    topics: Topics,
    pool: Pool,
    listed: Sequence[Candidate],
    found: Sequence[Found],
    own_words: Sequence[Counter[str]] = (),
) -> Floats:
    """Sentences by topics by features. None names a topic, so an edited template keeps them.

    An example's own words are taken out of what the examples teach, as they will be in use.
    """
    uses = topics.uses_of(pool.words)
    if own_words:
        own = np.array([[word in used for used in own_words] for word in pool.words], float)
        uses = np.maximum(0, uses - np.column_stack([own[:, :-1], own.max(axis=1)]))
    usual = uses[:, :-1] / (topics.sections[:-1] + 1)
    anywhere = uses[:, -1:] / (topics.sections[-1] + 1)
    present = pool.counts.sign()
    spread = present.sum(axis=0)[:, None]
    on_topic = present.T @ pool.chances
    lengths = np.maximum(1, pool.counts.sum(axis=1))[:, None]

    of_name = (spread / len(listed) > 0.2) * (1 - anywhere)

    def mean(of_words: Floats) -> Floats:
        return np.asarray(present @ of_words / lengths)

    of_sentences = np.array(
        [
            (
                np.log(each.words),
                np.log1p(each.place),
                each.names_subject,
                each.follows >= 0,
                addresses_reader(each.text),
                min(each.text.count(","), 6) / each.words,
                "(" in each.text,
                found[each.source].evidence,
                np.log(len(found[each.source].source.text)),
            )
            for each in listed
        ]
    )
    columns = [
        mean(np.log(spread) * (1 - anywhere)),
        pool.alone,
        pool.chances,
        np.log(pool.chances),
        mean(usual),
        mean(np.sqrt(usual)),
        mean(usual / (anywhere + 0.05)),
        mean(np.sqrt(anywhere)),
        mean(anywhere < 0.01),
        mean(np.log(spread)),
        mean(np.log1p(on_topic)),
        mean(on_topic / spread),
        mean(usual / np.maximum(1, on_topic)),
        mean(np.sqrt(usual) * np.log(spread)),
        lengths / np.exp(of_sentences[:, :1]),
        np.log1p(pool.chances.sum(axis=0)),
        np.log(len(listed)),
        pool.chances / pool.chances.sum(axis=0),
        pool.chances / pool.chances.max(axis=0),
        pool.chances / pool.chances.max(axis=1, keepdims=True),
        mean(of_name / np.maximum(1, on_topic)),
        mean(of_name * np.exp(-on_topic)),
        mean(np.log(spread) * np.exp(-on_topic)),
        mean(usual * np.exp(-on_topic)),
        np.log1p(topics.section_sizes),
        topics.sections[:-1] / (topics.sections[-1] + 1),
        *of_sentences.T[:, :, None],
    ]
    return np.stack([np.broadcast_to(each, pool.chances.shape) for each in columns], axis=2)


def lesson(
    topics: Topics,
    template: Template,
    example: Example,
    listed: Sequence[Candidate],
    found: Sequence[Found],
) -> TrainingSamples:
    """What each sentence, for each of its words, would add to the example's ROUGE-1 F by topic."""
    pool = Pool.of(topics, template, example.title, listed)
    gold = [Counter(extract_stems(text)) for text in section_texts(template, example)]
    written = np.array([[used[word] for used in gold[:-1]] for word in pool.words], float)
    # A word that many sentences bring to a section earns no more than the author's use of it.
    credit = np.minimum(1, written / np.maximum(1, 0.7 * pool.counts.T @ pool.chances))
    words = np.array([[each.words] for each in listed], float)
    offered = pool.counts.sum(axis=1) @ pool.chances * min(1, USUAL_BUDGET / words.sum())
    size = np.array([used.total() for used in gold[:-1]]) + 0.6 * offered + 40
    gains = pool.counts @ credit / words * 150 / size
    # A section that the author left out counts too: text placed there was wanted elsewhere.
    wanted = pool.chances > _WEIGHED_FROM
    weights = np.broadcast_to(words / np.sqrt(len(listed)), wanted.shape)
    described = features(topics, pool, listed, found, gold)
    return TrainingSamples(described[wanted].astype(np.float32), gains[wanted], weights[wanted])


def learn_ranker(lessons: TrainingSamples) -> Network:
    from sklearn.neural_network import MLPRegressor

    described, wanted, weights = lessons
    if not len(wanted):
        return []
    described = described.astype(float)
    centre, scale = described.mean(axis=0), np.maximum(described.std(axis=0), 0.01)
    fitted = MLPRegressor(
        hidden_layer_sizes=[24],
        alpha=0.5,
        batch_size=min(256, len(wanted)),
        tol=3e-3,
        n_iter_no_change=4,
        random_state=0,
    ).fit((described - centre) / scale, wanted * 10, weights / weights.mean())
    (first, last), (first_bias, last_bias) = fitted.coefs_, fitted.intercepts_
    first = first / scale[:, None]
    return [(first, first_bias - centre @ first), (last / 10, last_bias / 10)]


def gains(
    network: Network,
    topics: Topics,
    pool: Pool,
    listed: Sequence[Candidate],
    found: Sequence[Found],
) -> Floats:
    described = features(topics, pool, listed, found)
    # The network knows only such topics as examples teach.
    plain = 0.1 * np.sqrt(pool.chances) * (1 + described[:, :, _CENTRALITY] / 2)
    for weights, bias in network:
        described = np.maximum(0, described @ weights + bias)
    return np.where(bool(network) & (topics.sections[:-1] > 0), described[:, :, 0], plain)
