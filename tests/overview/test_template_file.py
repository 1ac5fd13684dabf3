import random

import pytest

from backnumber.errors import InputError
from backnumber.overview.algorithms.template import Topic
from backnumber.overview.template_file import format_template, read_template

TEMPLATE = (
    Topic("History", tuple(f"Past {number}" for number in range(30)), ("founded", "a, b"), 120),
    Topic("地理"),
)


def test_template_text_with_note_round_trips_within_line_limit():
    text = format_template(TEMPLATE, "Learned from\n[[section]]")
    assert text.startswith("# Learned from\n# [[section]]\n")
    assert max(map(len, text.splitlines())) <= 100
    assert read_template("t.toml", text.encode()) == TEMPLATE


def test_template_text_special_characters_round_trip():
    rng = random.Random(4)
    for _ in range(100):
        text = "x" + "".join(rng.choices("\"'\\#[]=,é歴😀{}", k=9))
        template = (Topic(text, (text + "a",), (text,), 1),)
        assert read_template("t.toml", format_template(template, text + "\0").encode()) == template


def test_read_template_omitted_keys_and_keyword_string_are_accepted():
    text = '[[section]]\r\nheading = "A"\r\n[[section]]\r\nheading = "B"\r\nkeywords = "x, y z,"'
    assert read_template("T.TOML", text.encode("utf-16")) == (
        Topic("A"),
        Topic("B", (), ("x", "y z")),
    )


def test_read_template_alias_with_own_section_is_removed():
    text = format_template((Topic("Causes", ("Genetics", "Cause")), Topic("genetics")), "")
    assert read_template("t.toml", text.encode())[0].also == ("Cause",)


@pytest.mark.parametrize(
    "text",
    [
        "Early life: born, school\n\n1990s\n",
        "# People\n\n- **Early life**: born; school\n* 1990s",
        "# Early life: born, school\n# 1990s #",
        "# People\n## Early life: born, school\n---\n## 1990s",
        "1. Early life：born、school\n2) 1990s:",
    ],
)
def test_read_template_plain_list_gives_one_topic_per_line(text):
    expected = (Topic("Early life", (), ("born", "school")), Topic("1990s"))
    assert read_template("t.md", text.encode()) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.toml", '[[section]]\nheading = "A"\nkeyword = []', "section 1.*mean 'keywords'"),
        ("t.toml", '[[section]]\ntitle = "A"', "mean 'heading'"),
        ("t.toml", '[[sections]]\nheading = "A"', "mean 'section'"),
        ("t.toml", '[section]\nheading = "A"', r"\[\[section"),
        ("t.toml", 'heading = "A"', "in no section"),
        ("t.toml", "[[section]]\nheading = A", "not valid TOML.*line 2"),
        ("t.toml", "[[section]]\nwords = 3", "heading is missing"),
        ("t.toml", '[[section]]\nheading = "A"\nwords = nan', "give a number"),
        ("t.toml", '[[section]]\nheading = "A"\nalso = [1]', "also is not a list of text"),
        ("t.toml", "# nothing", "no sections"),
        ("t.txt", "", "no sections"),
        ("t.txt", "History\nTrade\n3. HISTORY", "sections 1 and 3"),
        ("t.txt", "Part\n" * 51, "keep 50 at most"),
        ("t.txt", "word " * 50, "shorten"),
    ],
)
def test_read_template_invalid_file_raises_with_location_and_hint(name, text, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read_template(name, text.encode())
