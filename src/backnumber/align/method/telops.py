"""Split the text on screen into telops, and give each its kind in the paper's scheme."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from backnumber.text.tokens import tokenize_text


class Telop(NamedTuple):
    text: str  # as written
    kind: str


# What explains the picture or a fact. A telop outside these gives no nouns, so the rules for
# the other kinds must match it whole: one that merely mentions 中継 or きょう keeps its words.
INFORMATIVE = frozenset(
    {"scene", "person", "group", "thing", "place", "title", "diagram", "other fact"}
)

_JAPANESE = re.compile(r"[ぁ-ヿ㐀-鿿々ｦ-ﾟ]")
_QUOTATION = re.compile(
    r"(?<!\S)(「[^「」]*」|｢[^｢｣]*｣|『[^『』]*』|“[^“”]*”|\"[^\"]*\")(?!\S)",
)
_FRAME = " ()[]<>〈〉《》【】〔〕▽▼◆◇●○■□★☆※"
_NUMBER = r"[\d〇一二三四五六七八九十元]+"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
# Atomic, or a long run of near misses would be tried in every possible division.
_WHEN = (
    rf"(?>(?:明治|大正|昭和|平成|令和)?{_NUMBER}(?:時間前|[かカヶ]月前|[年月日時分]前?)半?"
    r"|きょう|きのう|おととい|けさ|さきほど|先ほど|ことし|おととし|一昨[日年]"
    r"|[今昨本][日朝夜晩年]"
    r"|[今先][週月]|去年|午[前後]|正午|未明|[早深]?[朝夜]|昼前?|夕方|(?:現地|日本)時間|[上中下]旬"
    r"|[月火水木金土日]曜日?|\d\d?:\d\d|\d{4}[./-]\d\d?[./-]\d\d?"
    r"|today|yesterday|tonight|earlier|(?:last|this) (?:night|morning|evening|week|month|year)"
    rf"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|{_MONTH} \d\d?(?:, \d{{4}})?"
    rf"|\d\d? {_MONTH}(?: \d{{4}})?)"
)
_BEFORE_A_NAME = r"(?:mr|mrs|ms|dr|prof|sen|rep|gov|president|prime minister|governor|mayor)"
_UNINFORMATIVE = {
    "clock": r"(?:[ap]m ?)?[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?: ?[ap]\.?m\.?)?(?: [a-z]{1,2}t)?",
    "broadcast style": r"(?:生|衛星|現場|ヘリ)?中継|生放送|録画|再放送"
    r"|(?:ニュース)?速報|独自|ライブ"
    r"|字幕(?:放送)?|手話|二[かカヶ]国語(?:放送)?|ステレオ|同時通訳|電話|スタジオ|[字二多解再生]"
    r"|live|recorded|replay|breaking(?: news)?|exclusive|via satellite|on the phone|vtr|cc",
    "image data": r"資料(?:映像|写真|画像)?|イメージ(?:映像|図)?|再現(?:映像|cg)?|cg"
    r"|[^をがは。]{0,16}(?:視聴者|映像|写真|画像)提供"
    r"|[^をがは。]{0,12}(?:者|局|庁|省|部|隊|社|警|さん)"
    r"(?:提供|撮影)(?:の?(?:映像|写真))?|(?:映像|写真|画像)?(?:提供|撮影|出典)(?:[:/ ].{1,30})?"
    r"|(?:防犯|監視|情報)カメラ(?:の?映像)?|(?:file|archive|library|amateur|stock)"
    r"(?: (?:footage|video|photo|pictures))?|(?:courtesy(?: of|:)?|source:|video:|photo:) .{1,40}",
    "time": rf"{_WHEN}(?:[ ,の]*{_WHEN})*+ ?(?:ごろ|頃|すぎ|過ぎ|現在|撮影)?",
    "announcer": r"[^をがはにのたる。、]{0,14}(?:記者|アナウンサー|(?<=[一-鿿 ])アナ"
    r"|キャスター|[リレ]ポーター|特派員|解説委員|気象予報士)"
    r"|(?:報告|[リレ]ポート|取材|ナレーション)[:・].{1,12}"
    r"|(?-i:[A-Z][\w.'-]+,? ){0,4}(?:reporter|correspondent|anchor|reporting)"
    r"|(?:reporter|correspondent|anchor):(?: \S+){1,3}",
}
_BY_WORDING = {
    "diagram": r".*(?:グラフ|一覧|内訳|推移|[地面略係路取]図|ランキング|\d ?%"
    r"|\b(?:chart|map|graph))",
    "person": r".*(?:さん|氏|くん|ちゃん|容疑者|被告"
    r"|首相|総理|大臣|[外蔵法農]相|大統領|知事|議員|長官"
    r"|[市町村区社会議校院部課局署所館員事合店団]長|教授|選手|監督|代表|弁護士|医師|住民|担当者)"
    rf"(?: ?\(\d+歳?\))?|{_BEFORE_A_NAME}\.?(?: \S+){{1,3}}",
    "scene": r".*(?:様子|現場|会見|会議|会談|式典|[会工業学幕通]式|訓練|作業|捜索|瞬間|大会|祭り?)"
    r"|scene of .*|.* (?:conference|ceremony|scene)",
    "group": r".*(?:[省庁党軍団隊局署]|[県府道]警|警察|政府|[協議員合治]会|組合|連盟|本部"
    r"|会社|銀行|金庫|信金"
    r"|大学|工業|電力|鉄道|自動車|機構|[漁農]協|\b(?:inc|ltd|corp|ministry|party|police|council"
    r"|university|bank|agency|department)\.?)",
    "place": r".+(?:[都府県市区町村郡州島港駅湾岬]|役所|役場|官邸|公園|海岸|付近|上空"
    r"|[市町村県都]内)|.*\b(?:city|county|airport|station|street|island|prefecture|province)",
}
_RULES = [
    {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in rules.items()}
    for rules in (_UNINFORMATIVE, _BY_WORDING)
]
_LONGEST_LABEL = 60


def classify_telops(title: str, others: Sequence[str]) -> list[Telop]:
    """The title, whole, and then the pieces of the other telops in their order."""
    found = [Telop(title, "title")] if title.strip() else []
    # Joined first, since a table with a line in each row cuts quotations in two.
    for index, part in enumerate(_QUOTATION.split("\n".join(others))):
        if index % 2:
            found.append(Telop(part, _kind_of_quoted(part)))
        else:
            pieces = (piece for line in part.splitlines() for piece in _pieces(line))
            found += [Telop(piece, _kind(piece)) for piece in pieces]
    return found


def _pieces(line: str) -> Iterator[str]:
    """Plain text has no character sizes, so a gap stands for the paper's change of spacing."""
    start = end = 0
    for word in re.finditer(r"\S+", line):
        if not end:
            start = word.start()
        elif _parts(line[start:end], line[end : word.start()], word[0]):
            yield line[start:end]
            start = word.start()
        end = word.end()
    if end:
        yield line[start:end]


@lru_cache(maxsize=1 << 12)
def _parts(left: str, gap: str, right: str) -> bool:
    if not _JAPANESE.search(left[-_LONGEST_LABEL:] + right):
        return gap != " "
    if gap == " " and (left[-1] + right[0]).isascii():
        return False
    left, right = _plain(left[-_LONGEST_LABEL:]), _plain(right)
    if left.endswith(":") or left in ("提供", "撮影", "映像提供"):  # a credit and its source
        return False
    before, after = tokenize_text(left), tokenize_text(right)
    if not before or not after:
        return True
    # The dictionary takes many surnames for places, and 山田 太郎 must not part for that.
    surname = len(before) == 1 and before[0].tags[1:2] == ("固有名詞",)
    if surname and after[0].tags[2:] == ("人名", "名"):
        return False
    named = before[-1].tags[2:3] == ("人名",)
    return not (named and re.fullmatch(r"記者|アナウンサー|キャスター|さん|氏|\d+歳?", right))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _kind_of_quoted(text: str) -> str:
    """Brackets also mark the names of ships, laws and products, which are worth matching."""
    inner = _plain(text[1:-1])
    if not _JAPANESE.search(inner):
        return "quotation" if " " in inner else "thing"
    is_name = all(token.tags[0] in ("名詞", "接頭辞", "接尾辞") for token in tokenize_text(inner))
    return "thing" if is_name else "quotation"


@lru_cache(maxsize=1 << 12)  # tags, places and names come again day after day
def _kind(written: str) -> str:
    text = _plain(written)
    if len(text) > _LONGEST_LABEL:
        return "other fact"
    uninformative, by_wording = _RULES
    for kind, rule in uninformative.items():
        if rule.fullmatch(text.strip(_FRAME)):
            return kind
    words = tokenize_text(text) if _JAPANESE.search(text) else []
    if text.endswith(("。", "!", "?")) or any(
        word.tags[0] == "助動詞" or (word.tags[0] == "助詞" and word.surface != "の")
        for word in words
    ):
        return "other fact"
    if not words and len(text.split()) > 5:
        return "other fact"
    for kind, rule in by_wording.items():
        if rule.fullmatch(text) or rule.fullmatch(text.strip(_FRAME)):
            return kind
    content = [word.tags for word in words if word.tags[0] != "補助記号"]
    if not content:
        return "other fact"
    if content[-1][1:2] == ("固有名詞",):
        return {"人名": "person", "地名": "place"}.get(content[-1][2], "group")
    has_figure = any(tags[1:2] == ("数詞",) for tags in content)
    is_object = content[-1][0] in ("名詞", "接尾辞") and content[-1][2:3] == ("一般",)
    return "thing" if is_object and not has_figure else "other fact"
