"""Reading and writing a template as an editable file: TOML, or a plain list of headings."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable
from typing import Any

from backnumber.errors import InputError
from backnumber.formats.decoding import decode_text
from backnumber.overview.algorithms.headings import heading_form
from backnumber.overview.algorithms.template import Template, Topic

MAX_SECTIONS = 50
MAX_HEADING_CHARACTERS = 200
_MAX_LINE_LENGTH = 100
_EDITING_HELP = """\
Each [[section]] is a section of the articles, in this order. Rename, move, delete or add any.
  heading   as it is printed; the only key that is required
  also      other headings under which the examples say the same
  keywords  words or phrases that mark its text
  words     its usual length, which sets its share of an article's words"""
_KEY_SYNONYMS = {"title": "heading", "name": "heading", "aliases": "also", "length": "words"}
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_KEYWORD_SEPARATOR = re.compile("[,;、，；\n]")
_LIST_LINE = re.compile(
    r"(#+|=+)?\s*(?:[-*+]\s|[•・●]|\d{1,2}(?:[.)](?!\d)|[．、）]))?\s*(?:\[[ x]\]\s)?(.*)"
)
_NOT_A_HEADING = re.compile(r"[-=*_\s]*|<!--.*-->|```.*")


def format_template(template: Template, note: str) -> str:
    """Return `template` as TOML, below a comment that starts with `note`."""
    import tomlkit

    comments = f"{note}\n\n{_EDITING_HELP}".strip().splitlines()
    header = "".join(f"# {_make_printable(line)}".rstrip() + "\n" for line in comments)
    sections = tomlkit.aot()
    for topic in template:
        section: dict[str, Any] = {"heading": _make_printable(topic.heading)}
        for key, values in (("also", topic.also), ("keywords", topic.keywords)):
            array = tomlkit.item([_make_printable(value) for value in values])
            section[key] = array.multiline(len(f"{key} = {array.as_string()}") > _MAX_LINE_LENGTH)
        sections.append(section if topic.words is None else section | {"words": topic.words})
    return f"{header}\n{tomlkit.dumps({'section': sections})}"


def read_template(location: str, data: bytes) -> Template:
    """Parse `data`, the content of the file `location`. Raises InputError."""
    try:
        text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n")
        text = _make_printable(text).replace("\xa0", " ")
        is_toml = location.lower().endswith(".toml") or re.search(r"(?m)^\[\[section]]", text)
        return _validate_topics(_parse_toml(text) if is_toml else _parse_list(text))
    except UnicodeError:
        raise InputError(f"{location} is not text in a known encoding; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def _make_printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _parse_toml(text: str) -> list[Topic]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"it is not valid TOML ({error}); begin each section with [[section]], "
            'and put text in straight quotes, as in heading = "History"'
        ) from None
    if misplaced := document.keys() & set(Topic._fields):
        raise InputError(f"'{min(misplaced)}' is in no section; put a line [[section]] above it")
    _check_keys(document, ["section"], "")
    tables = document.get("section", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError("'section' is not a list of tables; begin each one with [[section]]")
    return [_parse_section(table, number) for number, table in enumerate(tables, 1)]


def _parse_section(table: dict[str, Any], number: int) -> Topic:
    context = f"in section {number}, "
    _check_keys(table, Topic._fields, context)
    heading, words = table.get("heading"), table.get("words")
    if not isinstance(heading, str) or not heading.strip():
        raise InputError(f'{context}the heading is missing or not text; write heading = "History"')
    if isinstance(words, str) and re.fullmatch(r"\s*\d{1,9}\s*", words):
        words = int(words)
    if words is not None and (type(words) not in (int, float) or not 1 <= words <= 1_000_000):
        raise InputError(f"{context}words is {words!r}; give a number from 1 to 1000000, or none")
    also, keywords = table.get("also", []), table.get("keywords", [])
    keywords = _KEYWORD_SEPARATOR.split(keywords) if isinstance(keywords, str) else keywords
    return Topic(
        " ".join(heading.split()),
        _parse_strings([also] if isinstance(also, str) else also, f"{context}also"),
        _parse_strings(keywords, f"{context}keywords"),
        None if words is None else round(words),
    )


def _parse_strings(values: object, description: str) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise InputError(f'{description} is not a list of text; write it as ["one", "another"]')
    return tuple(dict.fromkeys(" ".join(value.split()) for value in values if value.strip()))


def _check_keys(keys: Iterable[str], allowed: Collection[str], context: str) -> None:
    for key in keys:
        if key not in allowed:
            matches = difflib.get_close_matches(_KEY_SYNONYMS.get(key, key.lower()), allowed, 1)
            hint = f"did you mean '{matches[0]}'?" if matches else f"use only {', '.join(allowed)}"
            raise InputError(f"{context}the key '{key}' is unknown; {hint}")


def _parse_list(text: str) -> list[Topic]:
    lines = [line.strip() for line in text.splitlines() if not _NOT_A_HEADING.fullmatch(line)]
    entries = [match.groups("") for line in lines if (match := _LIST_LINE.match(line))]
    # A first heading whose level does not recur is the title of the list.
    markers = [marker for marker, _ in entries]
    if len(markers) > 1 and markers[0] and markers[0] not in markers[1:]:
        del entries[0]
    topics = []
    for _, entry in entries:
        heading, *keywords = re.split(r":(?!\d)|：", entry.replace("**", ""), maxsplit=1)
        heading = " ".join(re.sub(r"\s#+$", "", heading).strip("=*_` ").split())
        if not heading:
            raise InputError(f"the line {entry[:60]!r} has no heading; begin it with one")
        keywords = _KEYWORD_SEPARATOR.split("".join(keywords))
        topics.append(Topic(heading, (), _parse_strings(keywords, "keywords")))
    return topics


def _validate_topics(topics: list[Topic]) -> Template:
    if not topics:
        raise InputError(
            'it has no sections; write [[section]] and heading = "History" in a .toml file, '
            "or one heading a line in any other"
        )
    if len(topics) > MAX_SECTIONS:
        raise InputError(f"it has {len(topics)} sections; keep {MAX_SECTIONS} at most")
    numbers: dict[str, int] = {}
    for number, (heading, *_) in enumerate(topics, 1):
        if len(heading) > MAX_HEADING_CHARACTERS:
            raise InputError(
                f"heading {number} is over {MAX_HEADING_CHARACTERS} characters long; shorten it"
            )
        if (first := numbers.setdefault(heading_form(heading), number)) != number:
            raise InputError(
                f"sections {first} and {number} are both headed '{heading}'; rename or delete one"
            )
    # A heading that has a section of its own is no longer an alias of another section.
    return tuple(
        topic._replace(
            also=tuple(alias for alias in topic.also if heading_form(alias) not in numbers)
        )
        for topic in topics
    )
