import random

import pytest

from backnumber.align.algorithms.topics import topic_of
from backnumber.align.method.telops import INFORMATIVE, Telop, classify_telops

EXAMPLES = {
    "scene": ["事故の現場", "記者会見", "Opening ceremony"],
    "person": ["大田知事", "山田 太郎", "山田　太郎さん（４５）", "President Lee"],
    "group": ["国防総省", "青葉信用金庫", "Harbour Police"],
    "thing": ["新型車両", "「高速船」"],
    "time": ["きょう午前", "午後３時ごろ", "平成10年3月4日", "（きのう）", "Last night", "May 4"],
    "place": ["上越市", "新潟県", "東京・渋谷", "ﾜｼﾝﾄﾝ", "Kent County"],
    "image data": ["資料映像", "視聴者提供", "提供：海上保安庁", "提供 町役場", "FILE FOOTAGE"],
    "quotation": ["「早く　元に戻してほしい」", "｢ﾋﾞｯｸﾘした｣", '"We will rebuild"'],
    "diagram": ["人口の推移", "賛成４５％"],
    "other fact": ["3人けが", "Bridge closed after a lorry hits it"],
    "clock": ["19:02", "１９：０２", "7:02 PM"],
    "broadcast style": ["中継", "【ＬＩＶＥ】", "ﾗｲﾌﾞ"],
    "announcer": ["山田記者", "山田 太郎 記者", "Ann Lee, correspondent"],
}


@pytest.mark.parametrize(
    ("text", "kind"), [(text, kind) for kind, texts in EXAMPLES.items() for text in texts]
)
def test_classify_telops_single_telop_keeps_text_and_gets_kind(text, kind):
    assert classify_telops("", [text]) == [Telop(text, kind)]


def test_classify_telops_lines_and_gaps_split_all_but_title():
    assert classify_telops(
        "基地　協議", ["沖縄県　大田知事\n中継 上越市", "LIVE  Kent County"]
    ) == [
        ("基地　協議", "title"),
        ("沖縄県", "place"),
        ("大田知事", "person"),
        ("中継", "broadcast style"),
        ("上越市", "place"),
        ("LIVE", "broadcast style"),
        ("Kent County", "place"),
    ]


@pytest.mark.parametrize(
    "lines", [["「橋を早く\n直してほしい」"], ["「橋を早く", "直してほしい」"]]
)
def test_classify_telops_multiline_quotation_is_not_split(lines):
    assert classify_telops("", lines) == [("「橋を早く\n直してほしい」", "quotation")]


@pytest.mark.parametrize(
    "text",
    [
        "きょう午前、港で火事がありました。",
        "中継局が故障",
        "食料を提供",
        "情報提供",
        "拘束された記者",
        "「値上げはしない」と社長",
        "「閉じ忘れた引用",
        "Live music returns",
        "Police arrest reporter",
        "1日" * 5000 + "x",
    ],
    ids=lambda text: text[:20],
)
def test_classify_telops_sentence_or_ambiguous_text_is_informative(text):
    assert {telop.kind for telop in classify_telops("", [text])} <= INFORMATIVE


def test_classify_telops_random_lines_preserve_text_and_order():
    rng = random.Random(0)
    fragments = [text for texts in EXAMPLES.values() for text in texts] + list(
        ' 　\n\t「」":\0'
    ) * 4
    for _ in range(300):
        lines = ["".join(rng.choices(fragments, k=rng.randrange(7))) for _ in range(3)]
        telops = classify_telops("", lines)
        assert "".join("".join(t.text for t in telops).split()) == "".join("".join(lines).split())
        assert all(t.text and t.text == t.text.strip() and t.kind in EXAMPLES for t in telops)


@pytest.mark.parametrize(
    ("title", "telops", "topic"),
    [
        ("高校野球　県大会が開幕", [], "sport"),
        ("ｻｯｶｰ　地元が快勝", [], "sport"),
        ("Rovers win cup final", [], "sport"),
        ("元野球選手を逮捕", [], ""),
        ("監督官庁が調査", [], ""),
        ("あすの天気", [], "weather"),
        ("あすは", ["晴れのち曇り", "降水確率10%"], "weather"),
        ("大雨で浸水　天気の回復待つ", [], ""),
        ("Growth forecast cut", [], ""),
        ("日経平均　小幅に続伸", [], "market"),
        ("円相場に政府が介入", [], ""),
        ("新しい橋が開通", ["「いい天気でよかった」", "野球場"], ""),
        ("", [], ""),
    ],
)
def test_topic_of_routine_story_only_returns_topic(title, telops, topic):
    assert topic_of(classify_telops(title, telops)) == topic
