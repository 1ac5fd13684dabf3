"""Normalization of numerals: 1,200, 1千200 and 千二百 are equal."""

import re

_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789", ",")
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000}
_LARGE_UNITS = {"万": 10**4, "億": 10**8, "兆": 10**12}
_TOKEN = re.compile(r"\d+(?:\.\d+)?|.")
_ARABIC = r"[0-9]{1,15}(?:,[0-9]{3}){0,5}(?:\.[0-9]{1,6})?"

_KANJI = "〇一二三四五六七八九十百千"
_COUNTERS = "[人名件円歳年月日回度個台棟戸社頭位号割枚本箱軒匹羽畳%]|ドル|キロ|メートル|パーセント"

# Kanji are a number only before a unit or in a run of three, so that 千葉 and 八千代 stay names.
NUMBER = (
    rf"{_ARABIC}(?:[百千万億兆]{{1,2}}(?:{_ARABIC})?){{0,6}}"
    rf"|[{_KANJI}](?:[{_KANJI}万億兆]{{2,15}}|[{_KANJI}万億兆]?(?={_COUNTERS}))"
)


def normalize_number(numeral: str) -> str:
    total = group = digits = 0.0
    for token in _TOKEN.findall(numeral.translate(_DIGITS)):
        if token in _SMALL_UNITS:
            group, digits = group + (digits or 1) * _SMALL_UNITS[token], 0
        elif token in _LARGE_UNITS:
            total, group, digits = total + (group + digits or 1) * _LARGE_UNITS[token], 0, 0
        else:
            digits = float(token)
    return f"{total + group + digits:.15g}"
