import random
from itertools import permutations

import numpy as np
import pytest

from backnumber.overview.algorithms.heading_order import best_order, greedy_order
from backnumber.overview.algorithms.headings import heading_form, induce_template
from backnumber.overview.readers.records import Example, ExampleSection
from backnumber.overview.readers.registry import read_examples

WORDS = {
    "youth": "born parents school childhood village mother father studied sister raised",
    "work": "appointed founded company promoted director elected office joined firm resigned",
    "home": "married children divorced wife husband hobby lives daughter garden religion",
    "prize": "medal prize awarded honorary knighted fellow trophy nominated laureate won",
}


def people(count=40):
    chance = random.Random(3)
    examples = []
    for number in range(count):
        plan = [
            ("Background" if number % 4 == 0 else "Early life", "youth"),
            ("2. CAREER" if number % 8 == 1 else "Career", "work"),
            *[("Later career", "work")] * (number % 2),
            ("Personal life", "home"),
            *[("Honours", "prize")] * (number % 4 == 2),
        ]
        sections = tuple(
            ExampleSection(heading, " ".join(chance.sample(WORDS[kind].split(), 6)))
            for heading, kind in plan
        )
        examples.append(Example(f"Person {number}", "", sections))
    return examples


def bare(*articles):
    return [
        Example("A", "", tuple(ExampleSection(heading, "It is.") for heading in headings))
        for headings in articles
    ]


def headings(template):
    return [topic.heading for topic in template]


def agreement(before, order):
    return np.triu(before[np.ix_(order, order)]).sum()


@pytest.mark.parametrize(
    "written",
    ["EARLY  life:", "Ｅａｒｌｙ　ｌｉｆｅ", "2.1 Early life", "IV. Early life", "(3) Early life"],
)
def test_a_form_ignores_case_width_spacing_and_numbering(written):
    assert heading_form(written) == heading_form("Early life")


def test_a_form_keeps_numbers_that_are_part_of_the_heading():
    assert heading_form("第2章 歴史") == heading_form("１．歴史") == "歴史"
    assert len(set(map(heading_form, ["1990s", "2000s", "2008 election", "Election", "12"]))) == 5


def test_headings_merge_when_they_read_alike_and_replace_each_other():
    template = induce_template(people())
    assert [(topic.heading, *topic.also) for topic in template] == [
        ("Early life", "Background"),
        ("Career",),
        ("Later career",),
        ("Personal life",),
        ("Honours",),
    ]


def test_the_paper_keeps_the_mean_number_of_sections_and_merges_by_words_alone():
    template = induce_template(people(), "paper")
    assert len(template) == 4
    assert template[0][:2] == ("Early life", ())


def test_a_topic_has_its_own_unstemmed_keywords_and_its_length():
    topic = induce_template(people())[0]
    assert (len(topic.keywords), topic.words) == (8, 6)
    assert set(topic.keywords) < set(WORDS["youth"].split())


def test_the_number_of_sections_can_be_chosen():
    assert headings(induce_template(people(), sections=3)) == [
        "Early life",
        "Career",
        "Personal life",
    ]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_one_example_gives_its_own_sections(method):
    assert headings(induce_template(bare(["Z", "Other", "?"]), method)) == ["Z", "Other", "?"]
    assert induce_template(bare([]), method) == induce_template([], method) == ()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_any_examples_in_any_order_give_one_template_with_no_heading_twice(method):
    chance = random.Random(5)
    names = [
        "Life",
        "Early life",
        "life",
        "Work",
        "Life and work",
        "Works",
        "歴史",
        "町の歴史",
        "-",
    ]
    texts = [*WORDS.values(), "宿場として栄えた。", "1"]
    for _ in range(40):
        examples = [
            Example("A", "", tuple(ExampleSection(one, chance.choice(texts)) for one in chosen))
            for chosen in (chance.choices(names, k=4) for _ in range(chance.randint(1, 9)))
        ]
        template = induce_template(examples, method)
        assert template == induce_template(chance.sample(examples, len(examples)), method)
        forms = [heading_form(one) for topic in template for one in (topic.heading, *topic.also)]
        assert len(forms) == len(set(forms)) > 0


def test_the_best_order_equals_brute_force():
    chance = np.random.default_rng(2)
    for count in [1, 2, 3, 4, 5, 6] * 3:
        before = chance.integers(0, 9, (count, count)) * (1 - np.eye(count, dtype=int))
        best = max(agreement(before, order) for order in permutations(range(count)))
        assert agreement(before, best_order(before)) == best


def test_a_long_order_is_no_worse_than_the_greedy_one():
    before = np.random.default_rng(2).integers(0, 9, (23, 23))
    assert sorted(order := best_order(before)) == list(range(23))
    assert agreement(before, order) >= agreement(before, greedy_order(before))


def test_a_rare_section_goes_before_the_common_one_that_it_always_precedes():
    examples = bare(*[["Name", "History", "Trade"]] * 3, *[["History", "Trade"]] * 9)
    assert headings(induce_template(examples)) == ["Name", "History", "Trade"]


def learned(path):
    with path.open("rb") as stream:
        found = [one for one in read_examples(path.name, stream) if isinstance(one, Example)]
    return {topic.heading: topic for topic in induce_template(found)}


def test_real_diseases_give_the_usual_medical_outline(real_data_directory):
    topics = learned(real_data_directory / "overview/diseases/examples.jsonl")
    assert list(topics)[:5] == [
        "Signs and symptoms",
        "Causes",
        "Pathophysiology",
        "Diagnosis",
        "Treatment",
    ]
    assert topics["Treatment"].also[0] == "Management"
    assert "Presentation" in topics["Signs and symptoms"].also
    assert "Diagnosis and management" not in topics["Diagnosis"].also


def test_real_japanese_countries_give_the_usual_outline(real_data_directory):
    topics = learned(real_data_directory / "overview/specimens/jawiki-country.jsonl.gz")
    assert list(topics)[:3] == ["国名", "歴史", "政治"]
    assert {"地理", "経済", "国民", "文化"} < topics.keys()
    assert "陸軍" in topics["軍事"].keywords
