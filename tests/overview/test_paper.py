import os
import subprocess
import sys

import numpy as np
import pytest

from backnumber.overview.algorithms.baseline import Lesson, Passage, choose, encode, passages, train
from backnumber.overview.algorithms.baseline_features import WIDTH, describe
from backnumber.overview.readers.records import Source

ADVERT = "Subscribe to our newsletter for offers."


def found(*texts):
    return [Passage(source, 0, len(text), text) for source, text in enumerate(texts)]


def texts(chosen):
    return [passage and passage.text for passage in chosen]


def lesson(name):
    symptoms, treatment = f"{name} brings fever and a rash.", f"Doctors treat {name} with rest."
    gold = ["Patients have fever, a rash and aches.", "Doctors treat it with rest and fluids."]
    return Lesson(
        name, [found(ADVERT, treatment, symptoms), found(ADVERT, symptoms, treatment)], gold
    )


def test_passages_are_whole_sentences_of_one_paragraph_within_the_limit():
    text = (
        "Signs\n\nIt itches. It burns. It spreads very fast.\n\nRest helps."
        " This one sentence is far too long to be used. Sleep helps."
    )
    [first, second] = passages([Source("a", "", "", ""), Source("b", "", "", text)], [[1], [0]], 5)
    assert texts(first) == [
        "It itches. It burns.",
        "It spreads very fast.",
        "Rest helps.",
        "Sleep helps.",
    ]
    assert all(each.source == 1 and text[each.start : each.end] == each.text for each in first)
    assert second == []


def test_a_page_gives_its_six_longest_excerpts_in_reading_order():
    paragraphs = [f"It is {'very ' * count}bad." for count in (7, 0, 2, 3, 1, 6, 5, 4)]
    [six] = passages([Source("a", "", "", "\n\n".join(paragraphs))], [[0]], 50)
    assert [each.text.count("very") for each in six] == [7, 2, 3, 6, 5, 4]


def test_features_begin_with_the_papers_counts():
    text = "Is mumps rare? In March 1967 it struck 40 towns near Boston!"
    features, cosines = describe("Mumps", [text, text + " Truly.", ADVERT])
    # Words, sentences, ?, !, dates, numbers, pronouns, proper nouns, title words, similar texts.
    assert np.expm1(features.values[:10]).round().tolist() == [12, 2, 1, 1, 2, 2, 1, 2, 1, 1]
    assert cosines[0, 2] == 0


def test_a_mistake_adds_the_gold_and_subtracts_the_choice():
    encoded = encode(Lesson("Mumps", [found(ADVERT)], ["Glands swell."]))
    expected = np.zeros(WIDTH, np.float32)
    encoded.features.add_to(expected, 1, +1)
    encoded.features.add_to(expected, 0, -1)
    assert np.array_equal(train([encoded]), [expected])


@pytest.mark.parametrize("joint", [True, False])
def test_the_perceptron_learns_what_each_topic_is_about(joint):
    weights = train([encode(lesson(name)) for name in ("Mumps", "Measles", "Pox")], joint)
    chosen, solution = choose("Croup", lesson("Croup").candidates, weights, joint)
    assert texts(chosen) == ["Croup brings fever and a rash.", "Doctors treat Croup with rest."]
    assert solution == ([(2, 0), (2, 1)], 2, "optimal", 0)


def test_the_perceptron_learns_in_japanese():
    weather, trade = "冬は寒く、雪が多い。", "主な産業は漁業と観光である。"
    gold = ["山地では冬に雪が降る。", "産業の中心は農業である。"]
    candidates = [found(trade, weather), found(weather, trade)]
    weights = train([encode(Lesson("北国", candidates, gold))])
    assert texts(choose("北国", candidates, weights)[0]) == [weather, trade]


def test_a_topic_without_gold_learns_nothing():
    weights = train([encode(lesson("Mumps")._replace(gold=[None, "Rest cures it."]))])
    assert weights.any(axis=1).tolist() == [False, True]


def test_only_the_joint_choice_avoids_saying_a_thing_twice():
    said, again = "Fever and rash are common.", "Fever and rash are common in children."
    candidates = [found(said), found(said, again, "Rest helps.")]
    assert texts(choose("Pox", candidates, None)[0]) == [said, "Rest helps."]
    assert texts(choose("Pox", candidates, None, joint=False)[0]) == [said, again]


@pytest.mark.parametrize("joint", [True, False])
def test_a_passage_is_never_chosen_twice_even_without_content_words(joint):
    chosen, _ = choose("Pox", [found("It is so."), found("It is\nso.")], None, joint)
    assert chosen.count(None) == 1


def test_a_subject_without_candidates_gets_empty_sections():
    weights = train([encode(lesson("Mumps")), encode(Lesson("Pox", [[], []], [None, None]))])
    assert choose("Pox", [[], []], weights)[0] == [None, None]


def test_features_are_the_same_in_another_process():
    code = (
        "from backnumber.overview.algorithms.baseline_features import describe;"
        f"print(describe('Pox', [{ADVERT!r}])[0].columns.tolist())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == str(describe("Pox", [ADVERT])[0].columns.tolist())
