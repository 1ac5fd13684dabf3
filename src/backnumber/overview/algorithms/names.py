"""A subject's names, however a source spells them: Crohn's, Crohns, CROHN; type II, type 2."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from backnumber.overview.readers.records import Subject
from backnumber.text.words import KANA_AND_KANJI, UNSPACED

_ROMAN = {
    numeral: str(number)
    for number, numeral in enumerate(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"), 1)
}
_EITHER_NUMERAL = {each: f"(?:{roman}|{n})" for roman, n in _ROMAN.items() for each in (roman, n)}
_LETTER = f"[^\\W_{KANA_AND_KANJI}]"
_TWO_LETTERS = re.compile(f"{_LETTER}{{2}}")
_TOKEN = re.compile(f"{UNSPACED.pattern}|{_LETTER}+")
_POSSESSIVE = re.compile(r"['’]s\b")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_QUALIFIER = re.compile(r"(?<=\S)\s*[(（]([^()（）]{1,200})[)）]\s*$")
_PLACE_QUALIFIER = re.compile(r", (?![JS]r\b|Inc\b|Ltd\b)([A-Z][a-z]+(?: [A-Z][a-z]+)?)$")
_INITIALLED = re.compile(r"([A-Z]\w+) [A-Z]\.? ([A-Z]\w+)")
_TITLE_PARTS = re.compile(r"\s+[-–—|｜]\s+|:\s+|[｜|]")
ALSO_CALLED = r"(?:(?:also|formerly|commonly|sometimes|often|better) )+(?:known as|called|named)"
_OTHER_NAMES = re.compile(
    r"^(?:other names?|also (?:known as|called)|synonyms?|alternative names?|別名|別称|通称)"
    r" ?[:：](.+)",
    re.IGNORECASE | re.MULTILINE,
)


def plain(text: str) -> str:
    """Lower case, without accents or wide forms, and of the same length."""
    return text.lower() if text.isascii() else _NOT_ASCII.sub(_plain_match, text).lower()


def name_words(name: str) -> list[str]:
    """In Japanese each character is a word, so that no dictionary has to know the name."""
    return _TOKEN.findall(_POSSESSIVE.sub("", plain(name)))


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    words = name_words(name)
    words = words[len(words) > 1 and words[0] == "the" :]
    return "".join(
        (place and _ROMAN.get(word)) or (word.removesuffix("s") if len(word) > 3 else word)
        for place, word in enumerate(words)
    )


def indexable(text: str) -> str:
    text = _POSSESSIVE.sub("", plain(text))
    return text if text.isascii() else UNSPACED.sub(r" \g<0> ", text)


def split_qualifier(name: str) -> tuple[str, str]:
    """The two parts of "Mercury (planet)" or "Paris, Texas"."""
    found = _QUALIFIER.search(name[-300:]) or _PLACE_QUALIFIER.search(name[-300:])
    return (name.removesuffix(found[0]), found[1]) if found else (name, "")


def title_names(title: str) -> list[str]:
    """What a title may name, without a site's name or a qualifier."""
    names = [title]
    for part in _TITLE_PARTS.split(title[:300]):
        name, remark = split_qualifier(part)
        other = re.fullmatch(f"{ALSO_CALLED} (.+)", remark)
        names += [name, other[1] if other else remark if remark.isupper() else ""]
    return [name for name in dict.fromkeys(names) if name]


def declared_names(text: str) -> list[str]:
    """The names on a line such as "Other names: …"."""
    lines = _OTHER_NAMES.findall(text) if ":" in text or "：" in text else ()
    return [name.strip() for line in lines for name in _listed(line)[:200] if name.strip()]


class Names:
    def __init__(self, subject: Subject) -> None:
        self.main, self.qualifier = split_qualifier(subject.name)
        self.all = [name for name in (self.main, *subject.other_names) if name_words(name)]
        self.keys = {name_key(name) for name in (subject.name, *self.all)}
        self.all += [f"{m[1]} {m[2]}" for name in self.all if (m := _INITIALLED.fullmatch(name))]
        # Between the two, a source may put middle names.
        self.pairs = [
            words for name in self.all if len(words := name_words(name)) == 2 and _is_proper(name)
        ]
        self._patterns: dict[bool, re.Pattern[str]] = {}
        self._acronyms = {name.lower() for name in self.all if name.isupper() and len(name) < 6}

    def spellings(self) -> list[str]:
        """Phrases for the index, which evens out case, accents and endings by itself."""
        digits = {number: numeral for numeral, number in _ROMAN.items()}
        found = []
        for name in self.all:
            words = name_words(name)
            found += [words, name_words(re.sub(r"(?<=\w)[-'’](?=\w)", "", name))]
            found += [words[:1] + [swap.get(w, w) for w in words[1:]] for swap in (_ROMAN, digits)]
        return list(dict.fromkeys(" ".join(words) for words in found))

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        lowered = plain(text)
        for match in self._pattern_for(lowered).finditer(lowered):
            start, end = match.span()
            # Checked here, as a look-behind would cost the search its quick scan for a prefix.
            if start and _TWO_LETTERS.match(lowered, start - 1):
                continue
            if match.lastindex and not _is_proper(text[start:end]):
                continue
            if match[0] not in self._acronyms or text[start:end].isupper():
                yield start, end

    def _pattern_for(self, text: str) -> re.Pattern[str]:
        """A class with the kanji takes milliseconds to compile, so only Japanese text gets it."""
        is_japanese = not text.isascii() and bool(UNSPACED.search(text))
        if is_japanese not in self._patterns:
            letter = _LETTER if is_japanese else r"[^\W_]"
            whole = [_pattern(name, letter) for name in sorted(self.all, key=len, reverse=True)]
            parted = [rf"{a}((?: [^\s,;:]{{1,20}}){{1,3}}?) {z}\b" for a, z in self.pairs]
            self._patterns[is_japanese] = re.compile("|".join(whole + parted) or "(?!)")
        return self._patterns[is_japanese]


def _listed(line: str) -> list[str]:
    """Commas part names, but not in a phrase such as "Deafness, myopia and cataract"."""
    parts = [part.strip() for part in re.split(";" if ";" in line else "[,、]", line)]
    is_phrase = ";" not in line and parts[0][:1].isupper() and parts[-1][:1].islower()
    return [line] if is_phrase else parts


def _is_proper(name: str) -> bool:
    return " " in name and all(word.lstrip("\"“'(")[:1].isupper() for word in name.split())


def _pattern(name: str, letter: str) -> str:
    words = name_words(name)
    parts = [
        (place and _EITHER_NUMERAL.get(word))
        or re.escape(word) + ("?" if len(word) > 3 and word.endswith("s") else "")
        for place, word in enumerate(words)
    ]
    ending = "" if UNSPACED.match(words[-1]) else f"(?:e?s)?(?!{letter})"
    return r"(?:['’]?s)?(?:[^\w。、]{1,2})??".join(parts) + ending


def _plain_match(match: re.Match[str]) -> str:
    return _plain_character(match[0])


@cache
def _plain_character(character: str) -> str:
    # Decomposed, a voiced kana would lose its mark and become another sound.
    form = unicodedata.normalize("NFKC" if UNSPACED.match(character) else "NFKD", character)
    return form[0].lower()[0] if form[0].isalnum() and character.isalnum() else character
