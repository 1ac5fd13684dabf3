"""Mark the routine stories that the paper leaves out: sport, forecasts and market prices."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from backnumber.align.method.telops import INFORMATIVE, Telop


class _Cues(NamedTuple):
    sure: re.Pattern[str]
    likely: re.Pattern[str]  # also met in other news, so one alone says nothing
    against: re.Pattern[str]  # in a title, makes it an event whatever else it says


def _cues(*patterns: str) -> _Cues:
    return _Cues(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


_HARM = (
    r"死亡|死去|死者|逝去|訃報|遺体|けが人|重[傷体]|逮捕|容疑|起訴|送検|判決|提訴|訴訟|事件|事故|被害|被災|詐欺"
    r"|\b(?:dead|dies|died|kill(?:s|ed)|arrest(?:s|ed)?|charged|fraud|lawsuit)\b"
)
_TOPICS = {
    "sport": _cues(
        r"野球|サッカー|相撲|ラグビー|ゴルフ(?!場)|テニス|バスケ|バレーボール|卓球|柔道|競泳|マラソン|駅伝"
        r"|ボクシング|フィギュアスケート|競馬|[JB]リーグ|[セパ]・?リーグ|大リーグ|甲子園|W杯|ワールドカップ"
        r"|ホームラン|本塁打|安打|横綱|大関|[初春夏秋]場所|(?<![a-z])(?:MLB|NBA|NFL|J[123]|F1)(?![a-z\d])"
        r"|^\W*(?:スポーツ|sports?)\W*$|\b(?:football|soccer|baseball|basketball|cricket|rugby"
        r"|tennis|golf|hockey|world cup|grand prix|premier league)\b",
        r"優勝|決勝|[連快完圧][勝敗覇]|選手権?|投手|監督|試合|五輪|オリンピック|メダル|リーグ|開幕戦|[\d一二三]回戦"
        r"|\d+対\d+|日本代表|\b(?:wins?|beats?|finals?|champions?(?:hip)?|league|olympics?|medals?)\b",
        _HARM,
    ),
    "weather": _cues(
        r"天気|気象情報|予想(?:最[高低])?気温|降水確率|週間予報|か月予報|梅雨[入明]|花粉情報|晴れ(?:のち|時々)"
        r"|\bweather (?:forecast|outlook|report)\b|^\W*(?:\w+'s )?weather\W*$",
        r"予報|予想|見込み|晴れ|曇り|くもり|雷雨|にわか雨|[高低]気圧|前線|最[高低]気温|猛暑日|真夏日|冷え込"
        r"|\b(?:forecast|sunny|cloudy|showers|highs|temperatures?)\b",
        _HARM + r"|浸水|氾濫|避難|土砂崩れ|停電|特別警報|搬送|\b(?:flood\w*|evacuat\w+)",
    ),
    "market": _cues(
        r"日経平均|平均株価|東証株価指数|TOPIX|[円替]相場|為替と株|株と為替|(?:NY|ニューヨーク)(?:株|ダウ|原油)"
        r"|ダウ平均|(?:外国為替|外為|株式)市場|^\W*(?:マーケット(?:情報)?|markets?)\W*$"
        r"|\b(?:dow jones|nasdaq|ftse|nikkei (?:average|index|225)|stocks (?:close|open|end)\w*)\b",
        r"株価|終値|[続反][伸落発]|円[高安]|値[上下]がり|1ドル|東証|大引け"
        r"|\b(?:stocks|shares|index|yen|closes?|points)\b",
        _HARM + r"|介入|暴落|ショック|障害|上場|(?:史上|過去)最[高大安]|\b(?:crash\w*|interven\w+)",
    ),
}
_ENOUGH = 4


def topic_of(telops: Sequence[Telop]) -> str:
    """One of "sport", "weather" and "market", or "" for any other story.

    Each distinct cue counts 2 if sure and 1 if likely, twice that in the title; 4 is enough.
    """
    title = _joined([telop for telop in telops if telop.kind == "title"])
    rest = _joined([telop for telop in telops if telop.kind in INFORMATIVE - {"title"}])
    points = {
        topic: 2 * _points(cues, title) + min(_points(cues, rest), _ENOUGH)
        for topic, cues in _TOPICS.items()
        if not cues.against.search(title)
    }
    best = max(points, key=points.__getitem__, default="")
    return best if points.get(best, 0) >= _ENOUGH else ""


def _joined(telops: Sequence[Telop]) -> str:
    return unicodedata.normalize("NFKC", "\n".join(telop.text for telop in telops))


def _points(cues: _Cues, text: str) -> int:
    return 2 * len(set(cues.sure.findall(text))) + len(set(cues.likely.findall(text)))
