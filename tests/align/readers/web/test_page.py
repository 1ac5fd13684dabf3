import json
import random
from datetime import date

import pytest

from backnumber.align.readers.records import Article
from backnumber.align.readers.web.page import read_page
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord

TOKYO = ZoneResolver("Asia/Tokyo")
HEADLINE = "港の新しい橋が開通　渋滞の緩和に期待"
LEAD = "青葉市の港をまたぐ新しい橋が四日、開通し、朝から多くの車が渡った。"
REST = [
    "橋の長さは八百メートルで、工事には六年かかった。",
    "市は周辺の渋滞が半分に減ると見込んでいる。",
]
TEXT = "".join(f"<p>{paragraph}</p>" for paragraph in [LEAD, *REST])
MENU = '<a href="/">トップ</a> | <a href="/m">朝刊</a> | <a href="/e">社会</a>'
ENGLISH = [
    "The harbour’s new bridge opened on Wednesday, six years after work on it began.",
    "The council expects it to halve the traffic in the old town.",
]


def read(html, path="x.html", encoding="utf-8"):
    return read_page(path, html.encode(encoding), TOKYO, "id")


def build_page(head="", dateline="1998年3月4日", text=TEXT, top=""):
    return f"""<html><head>{head}<title>{HEADLINE} | 青葉日報</title></head><body>{top}
    <div>{MENU}</div><article><h1>{HEADLINE}</h1><div>{dateline}</div><div>{text}</div></article>
    <footer>Copyright 2001 青葉日報</footer>"""


def get_parts(article):
    return article.headline, article.lead, article.rest.split("\n")


BREAKS = "<br><br>\n　".join([LEAD, *REST])
UNCLOSED = "<p>".join(["", LEAD, *REST])
LAYOUTS = {
    "modern": build_page(),
    "table": f"""<title>青葉日報</title><table><tr><td colspan=2><font size=6>青葉日報</font>
        1999年1月1日<tr><td>{MENU}<td><font size=+2><b>{HEADLINE}</b></font><br>平成10年 3月 4日<br>
        <font size=3>{BREAKS}</font><br><br><a href=/>戻る</a></table>無断転載を禁じます。""",
    "unclosed": f"<title>AOBA NET</title><h1>AOBA NET</h1>{MENU}<hr><h2>{HEADLINE}</h2>98/03/04"
    f"{UNCLOSED}<hr>{MENU}",
    "title only": f"<title>青葉日報：{HEADLINE}</title>{MENU}<p>{BREAKS}"
    "<p>（1998年3月4日 青葉日報）",
    "bold": f"<center><b>社会</b></center><b>{HEADLINE}</b><br>1998.3.4{UNCLOSED}",
    "section above": f"<title>社会</title><h1>社会</h1><h3>{HEADLINE}</h3>1998.3.4{UNCLOSED}",
    "masthead title": "<title>青葉日報 1998年3月4日 社会面</title>"
    "<h1>青葉日報 1998年3月4日 社会面</h1>"
    f"<h2>{HEADLINE}</h2>{UNCLOSED}",
    "preformatted": f"<h2>{HEADLINE}</h2>1998-03-04<pre>{LEAD[:9]}\n{LEAD[9:]}\n\n{REST[0]}\n"
    f"　{REST[1]}</pre>",
    "a div each": build_page(text="".join(f"<div><div>{p}</div></div>" for p in [LEAD, *REST])),
    "a row each": f"<table><tr><th>{HEADLINE}<tr><td>1998年3月4日"
    + "".join(f"<tr><td><font>{p}</font>" for p in [LEAD, *REST]),
    "misleading class": build_page(text=f'<div class="share-area">{TEXT}</div>'),
    "within a form": build_page().replace("<article>", '<form class="with-sidebar"><article>'),
    "deep fonts": build_page(text="<font>" * 3000 + TEXT),
    "headline in deep fonts": f"{'<font>' * 600}<h1>{HEADLINE}</h1>1998.3.4{TEXT}",
    "headline in deep divs": f"{'<div>' * 600}<h1>{HEADLINE}</h1>1998.3.4{TEXT}{'</div>' * 600}",
    "long comments": build_page()
    + f'</footer><div id="comments">{"<p>いい橋ですね。私も渡ってみたいです。" * 30}',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_read_page_any_layout_gives_same_article(layout):
    article = read(LAYOUTS[layout])
    assert get_parts(article) == (HEADLINE, LEAD, REST)
    assert (article.date, article.edition) == (date(1998, 3, 4), "")


def test_read_page_captions_exclude_gallery_links():
    text = f"""<figure><img><figcaption>開通した橋</figcaption></figure>
    <p>写真＝渡り初めの様子。</p>{TEXT}
    <p>【写真】テープを切る市長</p><p>（写真）港の全景</p>
    <p><a href=/g>【写真】橋の歩みを振り返る</a></p>
    <p>写真家の一団も、朝早くから橋のたもとに集まった。</p>"""
    article = read(build_page(text=text))
    captions = [
        "開通した橋",
        "写真＝渡り初めの様子。",
        "【写真】テープを切る市長",
        "（写真）港の全景",
    ]
    assert article.captions.split("\n") == captions
    assert get_parts(article)[1:] == (
        LEAD,
        [*REST, "写真家の一団も、朝早くから橋のたもとに集まった。"],
    )


def test_read_page_boilerplate_notices_and_ruby_are_removed():
    text = TEXT.replace("青葉", "<ruby>青葉<rp>(</rp><rt>あおば</rt><rp>)</rp></ruby>")
    text += """<div class="snsShare">この話題を友だちにも教えてあげましょう。</div>
    <p>この記事は有料会員限定です。</p><h3>関連記事</h3>
    <ul><li><a href=/1>古い橋は来年に撤去される。</a></ul>"""
    assert get_parts(read(build_page(text=text))) == (HEADLINE, LEAD, REST)


def test_read_page_english_keeps_links_subheadings_and_headline():
    first = ENGLISH[0].replace("new bridge", "<a href=/b>new\n bridge</a>")
    article = read(
        f"""<title>Bridge opens: what it means for drivers - The Harbour Post</title>
        <header>Friday, March 6, 1998</header><main><h1>Bridge opens: what it means for drivers</h1>
        <p>By A. Writer, Transport Desk</p><p>Published March 4, 1998. Updated March 5, 1998</p>
        <p>{first}<h2>Less traffic</h2><p>{ENGLISH[1]}<p>Sign up for our daily briefing.</main>"""
    )
    assert article.headline == "Bridge opens: what it means for drivers"
    assert get_parts(article)[1:] == (ENGLISH[0], ["Less traffic", ENGLISH[1]])
    assert article.date == date(1998, 3, 4)


def test_read_page_script_built_page_uses_state():
    story = {"title": HEADLINE, "publishedAt": "2024-03-03T20:00:00Z", "body": TEXT}
    state = json.dumps({"props": {"pageProps": {"story": story}}})
    linked = {"@type": "NewsArticle", "headline": HEADLINE, "datePublished": "2024-03-04"}
    graph = json.dumps({"@graph": [linked | {"articleBody": "\n".join([LEAD, *REST])}]})
    for script in (
        f'<script id="__NEXT_DATA__" type="application/json">{state}</script>',
        f'<script type="application/ld+json">{graph}</script>',
    ):
        article = read(f'<div id="__next"></div>{script}')
        assert (get_parts(article), article.date) == ((HEADLINE, LEAD, REST), date(2024, 3, 4))


@pytest.mark.parametrize(
    ("dateline", "day"),
    [
        ("令和元年5月1日", "2019-05-01"),
        ("平成十年三月二十四日", "1998-03-24"),
        ("１９９８年３月４日（水）", "1998-03-04"),
        ("1998年3月31日 25:30", "1998-04-01"),
        ("更新 1998/3/6 9:00 公開 1998/3/4 9:00", "1998-03-04"),
        ("1998/3/6 9:00 更新<br>1998/3/4 9:00 配信", "1998-03-04"),
        ("1998/3/4 9:00 (3/6 9:00更新)", "1998-03-04"),
        ("March 3, 1998 9:30 p.m. EST", "1998-03-04"),
        ("Tue 3 Mar 1998 21.30 GMT", "1998-03-04"),
        ('<time datetime="1998-03-03T16:00:00Z">1 hour ago</time>', "1998-03-04"),
        ("12月31日 23時50分", "2000-12-31"),
        ("", "2001-01-02"),
    ],
)
def test_read_page_dateline_overrides_path_and_clock_is_ignored(dateline, day):
    html = build_page(dateline=dateline, top="<div>2005年6月7日</div>")
    assert str(read(html, "/saved-2020-01-01/2001/01/02/x.html").date) == day


def test_read_page_structured_date_has_priority_and_uses_zone():
    head = """<meta property="article:modified_time" content="2020-02-09T00:00:00Z">
    <meta property="article:published_time" content="2020-02-01T18:00:00-05:00">"""
    assert read(build_page(head)).date == date(2020, 2, 2)


@pytest.mark.parametrize(
    ("path", "edition"),
    [
        ("/a/1998/03/04/夕刊/x.html", "evening"),
        ("/a/19980304e/x.html", "evening"),
        ("/a/19980304m/001.html", "morning"),
        ("/a/evening/1998-03-04/x.html", "evening"),
        ("/a/1998年/3月/4日/朝刊/x.html", "morning"),
        ("/a/1998/3/4/x.html", ""),
        ("http://example.org/1998/0304/%E5%A4%95%E5%88%8A/x.html", "evening"),
        ("/evening-post/1998-03-04/good-morning.html", ""),
    ],
)
def test_read_page_path_gives_date_and_edition(path, edition):
    article = read(build_page(dateline=""), path)
    assert (article.date, article.edition) == (date(1998, 3, 4), edition)


@pytest.mark.parametrize("dateline", ["1998年3月4日 東京夕刊", "<p>1998年3月4日<p>夕刊"])
def test_read_page_dateline_gives_edition(dateline):
    assert read(build_page(dateline=dateline)).edition == "evening"


def test_read_page_directory_of_other_day_gives_no_edition():
    assert read(build_page(), "/1998/03/05/朝刊/x.html").edition == ""


@pytest.mark.parametrize("declared", ["", "utf-8", "Shift_JIS", "EUC-JP", "ISO-8859-1", "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jis_2004"])
@pytest.mark.parametrize("sign", ["", "①"])
def test_read_page_wrong_declared_charset_is_ignored(declared, encoding, sign):
    html = build_page(f'<meta charset="{declared}">' if declared else "", text=f"<p>{sign}{LEAD}")
    assert read(html, encoding=encoding).lead == sign + LEAD


@pytest.mark.parametrize(
    "lead",
    [
        "The café by the bridge calls it “a fine sight” – and is busy.",
        "The town’s new bridge, which cost £4m, opened to traffic on Tuesday.",
    ],
)
def test_read_page_windows_1252_is_detected(lead):
    html = f"<meta charset=iso-8859-1><h1>Bridge opens</h1><p>{lead}"
    assert read(html, "1998-03-04.html", "cp1252").lead == lead


@pytest.mark.parametrize(
    "headline",
    [
        "今年の十大ニュース",
        "3月4日の首相の動き",
        "新橋、ついに開通！",
        "Is the old bridge safe?",
        "橋が開通",
    ],
)
@pytest.mark.parametrize("layout", ["modern", "table", "bold"])
def test_read_page_unusual_headline_is_kept(layout, headline):
    assert get_parts(read(LAYOUTS[layout].replace(HEADLINE, headline))) == (headline, LEAD, REST)


def test_read_page_brief_among_teasers_is_article():
    teasers = "".join(f"<div><a href=/{n}>別の話題 {n}</a><p>{REST[0]}</div>" for n in range(6))
    html = build_page(text=f"<p>{LEAD}", top=f"<div>{teasers}</div>")
    article = read(html.replace("<footer>", f"<div>{teasers}</div><footer>"))
    assert (article.headline, article.lead, article.rest) == (HEADLINE, LEAD, "")


def test_read_page_yearless_dateline_uses_links():
    html = build_page(
        dateline="[01月02日 11時30分]", top="<a href=/news/20181228/1.html>前の記事</a>"
    )
    assert read(html).date == date(2019, 1, 2)


def test_read_page_index_page_is_skipped():
    teasers = "".join(f"<div><h2><a href=/{n}>{HEADLINE}</a></h2><p>{LEAD}</div>" for n in range(5))
    links = f"<li><a href=/1>{HEADLINE}</a>" * 9
    for body in (
        teasers,
        f"<ul>{links}</ul>",
        f"<p>きょうの主なニュースの一覧です。<ul>{links}</ul>",
    ):
        assert read(f"<title>社会</title><h1>社会</h1>{body}", "1998-03-04/").status == "skipped"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (build_page(dateline="").encode(), "no date"),
        (build_page(dateline="03/04/1998").encode(), "no date"),
        (f"1998年3月4日{TEXT}".encode(), "no headline"),
        (b"", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"<div>" * 20_000, "nested"),
        (b"<br>" * 100_001, "tags"),
        (b"x" * (17 << 20), "larger"),
        (build_page().encode("iso2022_jp"), "encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_page_rejection_has_cause_and_hint(data, cause):
    rejected = read_page("x.html", data, TOKYO, "id")
    assert rejected.status == "unreadable"
    assert cause in rejected.reason.split("; ")[0]
    assert "; " in rejected.reason


def test_read_page_corrupt_page_never_raises():
    rng = random.Random(0)
    for _ in range(400):
        html = rng.choice([html for html in LAYOUTS.values() if len(html) < 2000])
        data = bytearray(html.encode(rng.choice(["utf-8", "utf-8", "cp932"])))
        for _ in range(rng.randrange(4)):
            offset, source = rng.randrange(len(data)), rng.randrange(len(data))
            data[offset : offset + rng.randrange(30)] = data[source : source + rng.randrange(1, 30)]
        result = read_page("1998/03/04/x.html", bytes(data), TOKYO, "id")
        assert isinstance(result, RejectedRecord) or (
            isinstance(result, Article) and result.headline
        )
