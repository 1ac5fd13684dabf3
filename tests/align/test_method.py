from datetime import date

import pytest

from backnumber.align.algorithms import baseline
from backnumber.align.algorithms.linking import Broadcast
from backnumber.align.algorithms.model import shipped_model
from backnumber.align.algorithms.pairing import CandidateWindow
from backnumber.align.learning import Outcome, compute_metrics
from backnumber.align.method.telops import classify_telops
from backnumber.align.settings import LinkOptions

DAY = date(2024, 5, 13)
UNRELATED_ARTICLES = [
    ("県立美術館が改装を終えて開館", "県立美術館は二年がかりの改装を終え、記念の展覧会を始めた。"),
    ("サクランボの出荷が最盛期", "山あいの果樹園でサクランボの収穫と出荷が最盛期を迎えている。"),
    (
        "市バスの運賃を来春値上げ",
        "市交通局は燃料費の上昇を理由に、市バスの運賃を来春から引き上げる。",
    ),
]


def link_titles(titles, articles, telops=(), **settings):
    stories = [
        {
            "id": title,
            "title": title,
            "minutes": None,
            "telops": [t._asdict() for t in classify_telops(title, telops)],
        }
        for title in titles
    ]
    rows = [
        {
            "id": str(index),
            "date": DAY,
            "edition": "",
            "headline": headline,
            "lead": lead,
            "captions": "",
            "rest": "",
        }
        for index, (headline, lead) in enumerate(articles)
    ]
    return Broadcast(DAY, stories, rows, LinkOptions(**settings)).link_stories(shipped_model())


def test_baseline_score_worked_example_matches_formula():
    story = baseline.story_words("工場で火災", ["工場", "横浜"])
    article = baseline.article_words(["工場が火災", "工場の煙", "横浜の工場で火災", "火災と火災"])
    factory = (8 + 4 + 4) * (1 + 0.5) * 2  # headline, caption, lead; title and a telop; 2 letters
    fire = (8 + 4 + 2 * 2) * 1 * 2
    yokohama = 4 * 0.5 * 2
    assert baseline.reliability(story, article) == factory + fire + yokohama == 84


def test_baseline_score_below_100_is_not_linked():
    articles = [("工場が火災", "横浜の工場で火災"), *UNRELATED_ARTICLES]
    (weak,), (strong,) = (
        link_titles([t], articles, method="paper") for t in ("工場で火災", "工場火災 工場火災 横浜")
    )
    assert (weak["score"], weak.get("article_id")) == (48, None)
    assert (strong["score"], strong["article_id"]) == (104, "0")


def test_baseline_quotations_and_announcers_give_no_score():
    telops = ["「サクランボの出荷が最盛期です」", "山田記者"]
    assert link_titles(["港で火災"], UNRELATED_ARTICLES, telops, method="paper")[0]["score"] is None


@pytest.mark.parametrize(
    ("title", "headline", "term"),
    [
        ("北浜信金が経営破綻", "北浜信用金庫、経営破たん", "信金"),
        ("北浜信用金庫が経営破綻", "北浜信金、経営破たん", "金庫"),
        ("ﾌｪﾘｰ座礁 ３２人救助", "フェリーが座礁、三十二人を救助", "３２人"),
    ],
)
def test_link_stories_abbreviations_numerals_and_width_variants_match(title, headline, term):
    (link,) = link_titles(
        [title], [(headline, f"{headline}と、県が十三日に発表した。"), *UNRELATED_ARTICLES]
    )
    assert link["article_id"] == "0"
    assert term in link["terms"]


def test_link_stories_running_story_selects_matching_episode():
    episodes = [
        (
            "北浜市の収賄事件、元課長を逮捕",
            "県警は、道路工事をめぐる収賄の疑いで北浜市の元課長を逮捕した。",
        ),
        (
            "北浜市の収賄事件、元課長に有罪判決",
            "地裁は、道路工事をめぐる収賄の罪で逮捕された北浜市の元課長に有罪判決を言い渡した。",
        ),
    ]
    links = link_titles(
        ["北浜市元課長 収賄容疑で逮捕", "北浜市元課長 収賄で判決"], [*episodes, *UNRELATED_ARTICLES]
    )
    assert [(link["article_id"], link["runner_up_id"]) for link in links] == [
        ("0", "1"),
        ("1", "0"),
    ]


@pytest.mark.parametrize("has_bodies", [True, False])
@pytest.mark.parametrize("copy_count", [1, 330])
def test_link_stories_few_or_many_candidates_share_default_threshold(has_bodies, copy_count):
    articles = [
        ("北浜港の倉庫が全焼", "北浜港の冷凍倉庫から火が出て全焼した。"),
        *UNRELATED_ARTICLES * copy_count,
    ]
    articles = [(headline, lead * has_bodies) for headline, lead in articles]
    links = link_titles(["北浜港で倉庫全焼", "県立高校で窓ガラス割られる"], articles)
    assert [link.get("article_id") for link in links] == ["0", None]


def test_link_stories_english_text_is_linked():
    articles = [
        (
            "Harbour bridge closed after cracks are links",
            "Engineers closed the harbour bridge on Monday after finding cracks in two girders.",
        ),
        (
            "Council approves new library budget",
            "The city council has approved a budget of 4 million for the new central library.",
        ),
        (
            "Ferry fares to rise in spring",
            "Fares on the island ferry will rise by a tenth, its operator said on Monday.",
        ),
        (
            "Nurses vote for strike over pay",
            "Nurses at the county hospital voted on Sunday to strike over their pay.",
        ),
    ]
    titles = ["Cracks close harbour bridge", "Hospital nurses to strike", "Fire at the city zoo"]
    links = link_titles(titles, articles)
    assert [link.get("article_id") for link in links] == ["0", "3", None]
    assert links[0]["terms"] == ["Cracks", "close", "harbour", "bridge"]


@pytest.mark.parametrize("title", ["", "？？", "の", "9" * 400])
def test_link_stories_title_without_words_has_no_match(title):
    assert "article_id" not in link_titles([title], [("", ""), *UNRELATED_ARTICLES])[0]


@pytest.mark.parametrize(
    ("hour", "papers"),
    [
        (7, [(0, "morning"), (0, "evening")]),
        (12, [(0, "evening"), (1, "morning")]),
        (19, [(0, "evening"), (1, "morning")]),
        (25.5, [(0, "evening"), (1, "morning")]),
        (1.5, [(-1, "evening"), (0, "morning")]),
        (None, [(0, "morning"), (0, "evening"), (1, "morning"), (1, "evening")]),
    ],
)
def test_candidate_window_broadcast_hour_selects_editions(hour, papers):
    minutes = hour and int(hour * 60)
    issues = [(day, edition) for day in range(-3, 4) for edition in ("morning", "evening")]
    assert [issue for issue in issues if CandidateWindow().allows(minutes, *issue)] == papers


def test_candidate_window_unknown_editions_span_configured_days():
    assert list(CandidateWindow().days(19 * 60)) == list(CandidateWindow().days(7 * 60)) == [0, 1]
    assert list(CandidateWindow(1, 3).days(19 * 60)) == [-1, 0, 1, 2, 3]


def test_compute_metrics_worked_example_matches_definitions():
    outcomes = [
        Outcome(True, True, 0.9, True),
        Outcome(False, False, 0.8, True),
        Outcome(True, True, 0.3, False),
        Outcome(True, False, 0.2, False),
    ]
    assert compute_metrics(outcomes) == pytest.approx(
        {
            "stories": 4,
            "precision": 1 / 2,
            "recall": 1 / 3,
            "f1": 0.4,
            "top1_accuracy": 2 / 3,
            "recall_at_95_precision": 1 / 3,
        },
        abs=1e-4,
    )
