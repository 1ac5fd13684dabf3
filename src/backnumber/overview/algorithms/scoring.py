"""Articles against reference articles, by ROUGE-1."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import mean

from backnumber.overview.algorithms.template import Template
from backnumber.overview.algorithms.topics import section_texts
from backnumber.overview.readers.records import Example
from backnumber.text.words import extract_all_stems, extract_stems


def rouge(written: str, reference: str, words: Callable[[str], list[str]]) -> tuple[float, ...]:
    """Precision, recall and F of the words, each counted as often as both texts have it."""
    ours, theirs = Counter(words(written)), Counter(words(reference))
    shared, sizes = (ours & theirs).total(), (ours.total(), theirs.total())
    return shared / max(1, sizes[0]), shared / max(1, sizes[1]), 2 * shared / max(1, sum(sizes))


def score(
    template: Template, written: Mapping[str, Example], references: Sequence[Example]
) -> dict[str, float]:
    """Whole articles on all words, as in the paper; sections on the words that carry content."""
    wholes, sections = [], []
    for reference in references:
        ours = section_texts(template, written.get(reference.title, Example("", "", ())))
        theirs = section_texts(template, reference)
        wholes.append(rouge(" ".join(ours), " ".join(theirs), extract_all_stems))
        sections += [
            rouge(a, b, extract_stems)[2] for a, b in zip(ours[:-1], theirs, strict=False) if b
        ]
    names = ("rouge1_precision", "rouge1_recall", "rouge1_f")
    measures = dict(zip(names, map(mean, zip(*wholes, strict=True)), strict=True))
    measures["section_f"] = mean(sections or [0])
    return {"articles": len(references)} | {name: round(x, 4) for name, x in measures.items()}
