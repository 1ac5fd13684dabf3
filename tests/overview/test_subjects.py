"""Keeping to the subject, and choosing sentences that can stand in an article."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.overview.algorithms import search, stock
from backnumber.overview.algorithms.composition import draft
from backnumber.overview.algorithms.disambiguation import one_sense
from backnumber.overview.algorithms.names import Names, name_key, plain
from backnumber.overview.algorithms.relevance import Evidence, evidence
from backnumber.overview.algorithms.template import Topic
from backnumber.overview.algorithms.topics import untaught
from backnumber.overview.readers.records import Source, Subject
from backnumber.text.sentences import split_sentences
from backnumber.text.words import count_words

PLACE = tuple(map(Topic, ["Overview", "History", "Economy", "Transport"]))
PERSON = tuple(map(Topic, ["Overview", "Early life", "Career", "Death"]))


def article(subject, *texts, template=PLACE, words=800, elsewhere=()):
    """Sections of text, from sources given as text or as title and text."""
    pairs = [each if isinstance(each, tuple) else ("", each) for each in texts]
    named = [(Source(str(n), title, "", text), "") for n, (title, text) in enumerate(pairs)]
    every = [*(text for _, text in pairs), *elsewhere]
    repeated = Counter(mark for text in every for mark in stock.marks_in(text))
    names, topics = Names(Subject(subject)), untaught(template)
    found = search.keep(names, named, lambda marks: Counter({m: repeated[m] for m in marks}), 10)
    found = one_sense(names, found, template, topics) if found else []
    sections = {}
    for topic, source, start, end in draft(names, found, template, topics, [], words).excerpts:
        sections.setdefault(template[topic].heading, []).append(
            found[source].source.text[start:end]
        )
    return {heading: " ".join(texts) for heading, texts in sections.items()}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Crohn's disease", "CROHN DISEASE"),
        ("Muckle–Wells syndrome", "muckle wells syndrome"),
        ("Glycogenosis type II", "Glycogenosis, type 2"),
        ("Ménière’s disease", "Menieres disease"),
        ("Pre-eclampsia", "preeclampsia"),
        ("ＮＨＫ", "NHK"),
    ],
)
def test_spellings_of_a_name_are_one_name(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(
    ("subject", "title", "text", "expected"),
    [
        ("Gout", "Gout - Health topics", "Joints swell.", Evidence.TITLE),
        ("Gout", "", "Gout is a kind of arthritis.", Evidence.DEFINES),
        ("Podagra", "Gout", "Gout hurts.\nOther names: Podagra; Chiragra", Evidence.OTHER_NAME),
        ("Podagra", "", "Gout, also known as podagra, is a kind of arthritis.", Evidence.DEFINES),
        ("Colitis", "", "Viral colitis is an illness. Viral colitis passes.", Evidence.NONE),
        ("Hepatitis", "", "Hepatitis B is an infection of the liver.", Evidence.NONE),
        ("York", "", "Many people visit New York in spring.", Evidence.NONE),
        ("Gout", "", "Lupus is an illness. Lupus may look like gout.", Evidence.ASIDE),
        ("Orlem", "Economy of Orlem", "The economy of Orlem is small.", Evidence.ASPECT),
        ("Ada Venn", "", "Ada Mary Venn (born 1901) was a chemist.", Evidence.DEFINES),
        ("日本", "", "日本海は広い海である。", Evidence.NONE),
        ("汐凪島", "", "汐凪島（しおなぎじま）は、本土の南にある島である。", Evidence.DEFINES),
    ],
)
def test_a_source_is_judged_by_what_it_is_about(subject, title, text, expected):
    assert evidence(Names(Subject(subject)), Source("1", title, "", text)) == expected


def test_a_qualifier_chooses_between_namesakes():
    sources = [
        ("Orlem", "Orlem is a city in Norway. The city was founded in the ninth century."),
        ("Orlem, Iowa", "Orlem is a city in Iowa. The town was founded in 1850 by farmers."),
    ]
    assert "1850" in article("Orlem (Iowa)", *sources)["History"]
    assert "ninth" not in str(article("Orlem, Iowa", *sources))
    assert "1850" not in str(article("Orlem", *sources))
    assert article("Orlem (Ohio)", *sources) == {}


def test_two_lives_under_one_name_are_not_blended():
    written = article(
        "Jon Venn (composer)",
        "Jon Venn (born 1960) is an English footballer. He joined a club in 1978.",
        "Jon Venn (born 1942) is an English composer. He joined an orchestra in 1966.",
        template=PERSON,
    )
    assert written["Career"] == "He joined an orchestra in 1966."


def test_a_news_story_gives_only_what_it_says_of_the_subject():
    story = (
        "Mayor Ada Venn said on Monday that work would begin. Venn was elected in 2018. "
        "Her rival Tom Dunn said no. Dunn was appointed in 2010 and served two terms."
    )
    written = article("Ada Venn", ("Bridge to be rebuilt", story), template=PERSON)
    assert "elected in 2018" in written["Career"]
    assert "Dunn" not in str(written)


def test_a_sentence_that_leans_comes_only_with_its_referent():
    text = (
        "Orlem is a town.\n\nOrlem has had a ferry since the war. It sails to the port by the road."
        "\n\nThis company exports fish and employs many."
    )
    written = article("Orlem", text)
    assert "Economy" not in written
    assert "war. It sails" in " ".join(written.values())
    assert not any(section.startswith("It") for section in written.values())


def test_boilerplate_and_repeats_are_left_out():
    advert = "Our company employs guides and exports tours to every country on earth."
    written = article(
        "Orlem",
        f"Orlem is a town. Its mill is old.\n\nOrlem exports salted fish to Spain.\n\n{advert}",
        "Orlem is a port.\n\nOrlem exports its salted fish mostly to Spain.",
        elsewhere=[advert] * 6,
    )
    assert written["Economy"].count("Spain") == 1
    assert "guides" not in str(written)


WORDS = [
    "Orlem",
    "It",
    "This",
    "exports",
    "ferry",
    "war",
    "is a",
    "town.",
    "fish.",
    "\n",
    "島。",
    "(",
    "-",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=80), st.integers(10, 60))
def test_any_text_gives_passages_of_its_own_within_the_budget(words, budget):
    text = " ".join(words)
    assert len(plain(text)) == len(text)
    spans = [each[:2] for each in split_sentences(text)]
    assert [at for span in spans for at in span] == sorted(at for span in spans for at in span)
    written = article("Orlem", ("Orlem", text), words=budget)
    assert sum(len(section.split()) for section in written.values()) <= budget


def test_japanese_counts_two_characters_as_a_word():
    assert (count_words("島には港がある"), count_words("an old  port")) == (4, 3)
