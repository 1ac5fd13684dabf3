"""Renders the Wikipedia templates that occur inside sentences. All others render as ""."""

import re
from collections.abc import Callable, Mapping

_FIRST_VALUE_TEMPLATES = """
    nowrap nobr small smaller big larger em strong sc smallcaps sic abbr tooltip vanchor ill
    interlanguage_link ill2 quote blockquote cquote bquote quotation math mvar var code nts val sup
    sub flag flagcountry nastaliq unicode polytonic keypress linktext cn_span citation_needed_span
    仮リンク 要出典範囲 ルビ 読み仮名 jis2004フォント 補助漢字フォント
"""
_SYMBOLS = {"nbsp": " ", "spaces": " ", "ndash": "–", "mdash": "—", "snd": " – ", "spnd": " – "}
_SYMBOLS |= {"spaced ndash": " – ", "'": "'", "'s": "'s", "·": " · ", "=": "=", "eqm": "⇌"}
_RANGE_WORDS = {"to", "and", "or", "by", "x", "-", "–", "to(-)", "and(-)", "+/-"}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "sqmi": "sq mi"}
_LANGUAGE_TEMPLATE = re.compile(r"(?:lang|script|transl)[-/][\w-]+")


def _render_measurement(values: list[str]) -> str:
    """{{convert|3|to|5|km|mi}} is "3 to 5 km"."""
    end = 1
    while end < len(values) and values[end] in _RANGE_WORDS:
        end += 2
    return " ".join(_UNITS.get(value, value.removesuffix("(-)")) for value in values[: end + 1])


_RENDERERS: dict[str, Callable[[list[str]], str]] = {
    **{name.replace("_", " "): lambda values: values[0] for name in _FIRST_VALUE_TEMPLATES.split()},
    **dict.fromkeys(
        ("lang", "langx", "transl", "transliteration", "rtl-lang", "color", "resize"),
        lambda values: values[-1],
    ),
    **dict.fromkeys(("convert", "cvt"), _render_measurement),
    **dict.fromkeys(
        ("frac", "sfrac", "fraction"),
        lambda v: " ".join([*v[:-2], "/".join(v[-2:]) if v[1:] else f"1/{v[0]}"]),
    ),
    **dict.fromkeys(("chem", "chem2"), "".join),
    **dict.fromkeys(
        (
            "birth date",
            "death date",
            "birth date and age",
            "death date and age",
            "start date",
            "date",
            "dts",
        ),
        lambda values: "-".join(values[:3]),
    ),
    **dict.fromkeys(("circa", "c."), lambda values: f"c. {values[0]}"),
    **dict.fromkeys(("uss", "hms", "ship"), lambda values: " ".join(values[:-1] or values)),
    "nihongo": lambda values: values[0] or values[-1],
    "oldstyledate": lambda values: " ".join(values[:2]),
    "angbr": lambda values: f"⟨{values[0]}⟩",
    "us$": lambda values: f"US${values[0]}",
    "e": lambda values: f"×10^{values[0]}",
    "和暦": lambda values: f"{values[0]}年",
}


def normalize_name(name: str) -> str:
    return " ".join(name.replace("_", " ").lower().split())


def is_inline_template(name: str) -> bool:
    return (
        name in _RENDERERS
        or name in _SYMBOLS
        or name == "as of"
        or name.startswith("formatnum:")
        or bool(_LANGUAGE_TEMPLATE.fullmatch(name))
    )


def render_template(name: str, parameters: Mapping[str, str]) -> str:
    values = [value for key, value in parameters.items() if key.isdigit()]
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if name.startswith("formatnum:"):
        return name.removeprefix("formatnum:")
    if not values:
        return parameters.get("text") or parameters.get("quote", "")
    if name == "as of":
        return parameters.get("alt") or f"{'as' if 'lc' in parameters else 'As'} of {values[0]}"
    return parameters.get("label") or _RENDERERS.get(name, lambda values: values[0])(values)
