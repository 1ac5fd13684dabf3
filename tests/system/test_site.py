import random
import shutil
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlencode, urljoin, urlsplit

import pytest
from lxml import etree
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from backnumber import search
from backnumber.site import addresses
from browser import (
    DESKTOP,
    PHONE,
    download_with_key,
    launch_chromium,
    open_page,
    serve_directory,
    wait_for_status,
)
from sites import (
    DAY,
    DOSSIER,
    FILE_INJECTION,
    INJECTION,
    NEXT_DAY,
    OLD_TITLE,
    PAPERS_ONLY_DAY,
    SOURCES,
    STORIES,
    SUBJECT,
    TITLE,
    parse_csv,
    parse_pages,
    write_articles,
    write_store,
)

pytestmark = pytest.mark.system

TITLE_PAGE = f"{addresses.get_title_directory(TITLE)}/index.html"
OVERVIEW = addresses.get_overview_url("default", SUBJECT)
REVIEW = f"newscasts/review.html?from={DAY}&to={DAY}"
VIDEO_DAY = "2024-05-27"
HAS_VIDEO = all(map(find_spec, ("av", "rapidocr")))

# Enough text to shard the Bloom filters of 2010. The last day's filter has the minimum size.
_KANJI = [chr(code) for code in range(0x5000, 0x5C00)]
BULK = [
    (
        f"b{n}",
        f"2010-03-0{day}",
        f"Bulletin {n}",
        "".join(random.Random(f"{day} {n}").choices(_KANJI, k=length)),
    )
    for day, length in ((1, 12_000), (2, 12_000), (3, 12_000), (4, 12_000), (5, 10))
    for n in range(15)
]
# The page loads eight days at a time, so its first batch omits the last two.
NOTICES = [
    (f"n{n}", f"2010-03-{day}", f"Notice {n}", "") for day in range(10, 20) for n in range(126)
]


def write_frames(directory):
    directory.mkdir(parents=True)
    frame = Image.new("RGB", (480, 270), "navy")
    ImageDraw.Draw(frame).text((30, 200), "New bridge opens", font=ImageFont.load_default(40))
    for second in range(3):
        frame.save(directory / f"{second}s.png")


@pytest.fixture(scope="module")
def store(tmp_path_factory, cluster):
    directory = tmp_path_factory.mktemp("site")
    write_articles(directory / "press/bulk.jsonl", BULK)
    if HAS_VIDEO:
        write_frames(directory / f"tv/news_{VIDEO_DAY}_1900")
    return write_store(directory, cluster)


@pytest.fixture(scope="module")
def large_store(tmp_path_factory, run_align_job):
    directory = tmp_path_factory.mktemp("large_store")
    run_align_job(
        papers=write_articles(directory / "notices.jsonl", NOTICES), out=directory / "store"
    )
    return directory / "store"


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as instance:
        yield instance


def get_site_url(store):
    return f"{store.as_uri()}/site/"


@pytest.fixture
def page(browser, store):
    with open_page(browser, get_site_url(store)) as page:
        yield page


@pytest.fixture(params=[DESKTOP, PHONE])
def sized_page(request, browser, store):
    with open_page(browser, get_site_url(store), request.param) as page:
        yield page


def get_search_url(**parameters):
    return f"search/index.html?{urlencode(parameters)}"


def list_broken_urls(urls, store):
    anchors = {
        f"{store}/site/{url}": set(tree.xpath("//@id")) for url, tree in parse_pages(store).items()
    }

    def is_resolvable(url):
        path = unquote(url.path)
        has_anchor = not url.fragment or path not in anchors or url.fragment in anchors[path]
        return url.scheme == "file" and Path(path).is_file() and has_anchor

    external_urls = ("data:,", "https://example.org/%22%3E%3Cblink%3E")
    return [url for url in urls if url not in external_urls and not is_resolvable(urlsplit(url))]


# All pages


def test_pages_load_without_overflow_or_injected_markup(store, sized_page):
    urls = [url for url in parse_pages(store) if "/2010-" not in url]
    links = set()
    for url in [*urls, get_search_url(q="blink"), get_search_url(q="灯台")]:
        sized_page.goto(url)
        if "review" in url or "?q=" in url:
            wait_for_status(sized_page)
        report = sized_page.evaluate(
            """async () => {
                for (const details of document.querySelectorAll("details")) details.open = true;
                for (const image of document.images) image.loading = "eager";
                await Promise.all([...document.images].map((image) => image.decode()));
                while (document.querySelector("details:not(:has(p:not(:empty)))")) {
                    await new Promise(requestAnimationFrame);
                }
                const { scrollWidth, clientWidth } = document.documentElement;
                const injected = "blink, [onerror], script:not([src], [type]), [href^=javascript]";
                return {
                    overflow: scrollWidth - clientWidth,
                    injected: document.querySelectorAll(injected).length,
                    links: [...document.links].map((link) => link.href),
                };
            }"""
        )
        assert (url, report["overflow"], report["injected"]) == (url, 0, 0)
        links.update(report["links"])
    assert len(urls) > 20
    assert list_broken_urls(links, store) == []


def test_pages_links_and_anchors_resolve(store):
    urls = {
        urljoin(get_site_url(store) + url, link)
        for url, tree in parse_pages(store).items()
        for link in tree.xpath("//@href | //@src | //@srcset | //@action | //@data-image")
    }
    assert len(urls) > 200
    assert list_broken_urls(urls, store) == []


@pytest.mark.parametrize(
    ("url", "selector", "text"),
    [
        ("index.html", ".coverage a", TITLE),
        ("index.html", ".errors code", f"press/{FILE_INJECTION}.parquet"),
        ("layout/index.html", "h2", OLD_TITLE),
        (TITLE_PAGE, "h1", TITLE),
        (TITLE_PAGE, ".scan small", f"scans {FILE_INJECTION}/{FILE_INJECTION}-1916-02-05.jpg"),
        (addresses.get_day_url(DAY), "h2", STORIES[0][2]),
        ("overviews/index.html", "li a", SUBJECT),
        (OVERVIEW, "h2", "<blink>Birds"),
        (OVERVIEW, ".references a", INJECTION),
    ],
    ids=range(9),
)
def test_pages_names_with_markup_are_escaped(store, url, selector, text):
    tree = LexborHTMLParser((store / "site" / url).read_text("utf-8"))
    assert text in [node.text() for node in tree.css(selector)]


def test_svg_files_are_well_formed_without_injected_markup(store):
    figures = {path: etree.parse(path) for path in store.glob("site/**/*.svg")}
    assert len(figures) > 15
    injected = "//*[contains(' script blink img ', concat(' ', local-name(), ' '))] | //@onerror"
    assert [path for path, tree in figures.items() if tree.xpath(injected)] == []
    (shared_space,) = (tree for path, tree in figures.items() if path.name == "shared-space.svg")
    assert "<blink>" in "".join(shared_space.xpath("//text() | //comment()/self::node()/text()"))


def test_skip_link_is_first_tab_stop(page):
    page.goto("index.html")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("puffin\n")
    expect(page.locator("#results h2")).to_have_text([SUBJECT])


def test_site_served_under_path_prefix_works(browser, store):
    with serve_directory(store.parent) as host, open_page(browser, f"{host}/store/site/") as page:
        page.goto(get_search_url(q="ガソリン", kind="article"))
        page.locator("#results a").click()
        expect(page.locator(":target .text")).to_contain_text("𠮷田さんの船🚢")
        page.goto(REVIEW)
        expect(page.locator("#question")).to_contain_text(DAY)
        page.get_by_role("link", name="Layout").click()
        page.get_by_role("link", name=OLD_TITLE, exact=True).click()
        page.get_by_label("Year").press("End")
        assert get_mean_page(page) == ("1817", "means/1817.png")


# Layout


def get_mean_page(page):
    image = page.locator(".viewer img")
    image.evaluate("image => image.decode()")
    return page.locator(".viewer b").text_content(), image.get_attribute("src")


def test_explorer_hover_shows_mean_page(sized_page):
    sized_page.goto(TITLE_PAGE)
    sized_page.locator(".space").scroll_into_view_if_needed()
    for year in ("1917", "1914", "1916", "1915"):
        box = sized_page.locator(f"[data-period='{year}']").bounding_box()
        sized_page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert get_mean_page(sized_page) == (year, f"means/{year}.png")


def test_explorer_hit_targets_match_plotted_points(sized_page, tmp_path):
    sized_page.goto(TITLE_PAGE)
    space = sized_page.locator(".space")
    space.screenshot(path=tmp_path / "space.png")
    screenshot, frame = Image.open(tmp_path / "space.png").convert("HSV"), space.bounding_box()
    for year in (1914, 1916, 1917):
        box = sized_page.locator(f"[data-period='{year}']").bounding_box()
        centre = [int(box[axis] - frame[axis] + box["width"] / 2) for axis in "xy"]
        _, saturation, _ = screenshot.getpixel(centre)
        assert saturation > 128


def test_explorer_slider_keyboard_steps_through_years(page):
    page.goto(TITLE_PAGE)
    slider = page.get_by_label("Year", exact=True)
    for key, year in (("ArrowRight", 1915), ("End", 1917), ("ArrowLeft", 1916), ("Home", 1914)):
        slider.press(key)
        assert get_mean_page(page) == (str(year), f"means/{year}.png")
        assert slider.get_attribute("aria-valuetext").startswith(str(year))


def test_explorer_playback_stops_at_last_year(page):
    page.clock.install()
    page.goto(TITLE_PAGE)
    page.get_by_role("button", name="Play").press("Enter")
    page.clock.run_for(10_000)
    assert (get_mean_page(page)[0], page.locator(".viewer button").text_content()) == (
        "1917",
        "Play",
    )


def test_comparison_page_shows_mean_pages_of_both_titles(page):
    page.goto("layout/index.html")
    page.get_by_role("link", name="Compare the titles").click()
    periods = set()
    for _ in range(8):
        period, image = get_mean_page(page)
        title = TITLE if period > "1900" else OLD_TITLE
        assert urljoin(page.url, image).endswith(
            f"{addresses.get_title_directory(title)}/means/{period}.png"
        )
        assert page.locator(".viewer span").text_content().startswith(title)
        periods.add(period)
        page.get_by_label("Year", exact=True).press("ArrowRight")
    assert len(periods) == 8


def test_wipe_slider_reveals_either_era(page):
    page.goto(TITLE_PAGE)
    wipe = page.locator(".wipe")

    def get_image_at(share):
        return wipe.evaluate(
            """(wipe, share) => {
                const { x, y, width, height } = wipe.getBoundingClientRect();
                const stack = document.elementsFromPoint(x + width * share, y + height / 2);
                return stack.find((element) => element.matches("img")).getAttribute("src");
            }""",
            share,
        )

    before, after = "eras/1914-02-05-mean.png", "eras/1916-02-05-mean.png"
    wipe.scroll_into_view_if_needed()
    assert (get_image_at(0.3), get_image_at(0.7)) == (before, after)
    wipe.locator("input").press("End")
    assert get_image_at(0.95) == before
    wipe.click(position={"x": wipe.bounding_box()["width"] * 0.2, "y": 50})
    assert (get_image_at(0.1), get_image_at(0.3)) == (before, after)


# Newscasts


def test_day_page_links_to_article_and_back(sized_page):
    sized_page.goto("newscasts/index.html")
    sized_page.locator(f".months a[href$='{DAY}.html']").click()
    pair = sized_page.locator(".pair", has_text="北浜信金が破綻").first
    assert "破綻" in "".join(pair.locator("h2 a mark").all_text_contents())
    expect(pair).to_contain_text("Confidence")
    pair.locator("h2 a").click()
    expect(sized_page.locator("h1")).to_have_text(f"Papers of {NEXT_DAY}")
    expect(sized_page.locator(":target .text")).to_contain_text(f"保護される。\n{INJECTION}")
    sized_page.locator(":target").get_by_role("link", name=STORIES[0][2]).click()
    expect(sized_page.locator(":target h2").first).to_have_text(STORIES[0][2])
    expect(sized_page.locator(":target")).to_be_in_viewport()


def test_calendar_day_without_newscasts_opens_papers(page):
    page.goto("newscasts/index.html")
    page.get_by_role("link", name="papers only").click()
    expect(page.locator("h1")).to_have_text(f"Papers of {PAPERS_ONLY_DAY}")
    article = page.locator("article", has_text="The library shows art")
    article.locator("summary").press("Enter")
    expect(article.locator(".text")).to_contain_text("Its 3 rooms")


@pytest.mark.skipif(not HAS_VIDEO, reason="needs the video extra")
def test_day_page_video_story_shows_key_frame(page):
    page.goto(addresses.get_day_url(VIDEO_DAY))
    frame = page.get_by_alt_text("Key frame")
    assert frame.evaluate("image => image.decode().then(() => image.naturalWidth)") == 384


# Review


def get_review_ids(page):
    """Return the ids of the displayed story and of its candidates."""
    page.evaluate("queue")
    links = page.locator("#question h2 a").evaluate_all("all => all.map(link => link.hash)")
    return [unquote(link).removeprefix("#id-") for link in links]


def press_review_key(page, key):
    ids = get_review_ids(page)
    page.keyboard.press(key)
    return ids


def get_links_by_story(result):
    return {row["story_id"]: row for row in result.links.to_pylist() if str(row["date"]) == DAY}


def test_review_lists_stories_in_range_least_certain_first(store, page):
    rows = parse_csv((store / "site" / addresses.get_day_url(DAY, ".csv")).read_bytes())
    margins = {
        row["story_id"].removeprefix("'"): abs(float(row["confidence"]) - 0.5) for row in rows
    }
    page.goto(addresses.get_day_url(DAY))
    page.get_by_role("link", name="Review this day").press("Enter")
    assert wait_for_status(page).startswith("Story 1 of 7.")
    story_ids = [press_review_key(page, key)[0] for key in ["j", "ArrowRight", *"jjjjj"]]
    assert (get_review_ids(page), set(story_ids)) == ([], set(margins))
    ordered_margins = [margins[story] for story in story_ids]
    assert ordered_margins == pytest.approx(sorted(ordered_margins), abs=0.001)
    page.keyboard.press("ArrowLeft")
    assert get_review_ids(page)[0] == story_ids[-1]


def test_review_undo_and_reload_keep_other_corrections(page, tmp_path):
    page.goto(REVIEW)
    first, second = press_review_key(page, "y"), press_review_key(page, "0")
    page.keyboard.press("u")
    assert get_review_ids(page) == second
    page.reload()
    assert (get_review_ids(page), wait_for_status(page)) == (
        second,
        "Story 2 of 7. 1 verdict to download.",
    )
    for key in "knu":
        page.keyboard.press(key)
    assert get_review_ids(page) == first
    expect(page.locator(".candidate").first).to_contain_text("✓ confirmed")
    (row,) = parse_csv(download_with_key(page, "d", tmp_path).read_bytes())
    assert (row["story_id"].removeprefix("'"), row["verdict"]) == (first[0], "confirmed")


def test_review_typing_invalid_date_shows_error_and_records_nothing(page):
    page.goto("newscasts/review.html")
    wait_for_status(page)
    page.get_by_label("From").press_sequentially("2020-21")
    assert get_review_ids(page)
    assert wait_for_status(page).endswith("0 verdicts to download.")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "is no date" in wait_for_status(page)


def test_review_on_phone_scrolls_next_story_into_view(browser, store):
    with open_page(browser, get_site_url(store), PHONE) as page:
        page.set_viewport_size({"width": PHONE, "height": 480})
        page.goto(REVIEW)
        wait_for_status(page)
        page.locator(".candidate").last.evaluate("last => last.scrollIntoView()")
        press_review_key(page, "1")
        get_review_ids(page)
        keys, story = (page.locator(selector).bounding_box() for selector in (".keys", "#question"))
        assert keys["y"] + keys["height"] - 1 <= story["y"] < 240


def test_review_downloaded_corrections_apply_over_two_rounds(
    browser, store, run_align_job, tmp_path
):
    store = shutil.copytree(store, tmp_path / "store")
    directory = tmp_path / "corrections"
    with open_page(browser, get_site_url(store)) as page:
        page.clock.set_fixed_time("2025-09-30T09:00:00Z")
        page.goto(REVIEW)
        first, second, rejected, no_match = (press_review_key(page, key) for key in "12n0")
        first_file = download_with_key(page, "d", directory)

        def check_corrections(result):
            links = get_links_by_story(result)
            for ids, article in ((first, first[1]), (second, second[2]), (no_match, None)):
                link = links[ids[0]]
                assert (link["article_id"], link["decided_by"]) == (article, "user")
            assert links[rejected[0]]["article_id"] not in rejected[1:]
            return links

        check_corrections(run_align_job(corrections=directory, out=store))
        page.clock.set_fixed_time("2025-10-01T08:00:00Z")
        page.reload()
        assert wait_for_status(page).endswith(" 0 verdicts to download.")
        second_round = []
        while get_review_ids(page):
            second_round.append(press_review_key(page, "1"))
        assert {first[0], second[0], no_match[0]}.isdisjoint(ids[0] for ids in second_round)
        assert len(second_round) >= 3
        second_file = download_with_key(page, "d", directory)
    assert first_file.name < second_file.name

    links = check_corrections(run_align_job(corrections=directory, out=store))
    assert [(links[ids[0]]["article_id"], links[ids[0]]["decided_by"]) for ids in second_round] == [
        (ids[1], "user") for ids in second_round
    ]
    first_file.unlink()
    assert check_corrections(run_align_job(corrections=directory, out=store)) == links


# Overviews


@pytest.mark.parametrize(
    "url", [OVERVIEW, addresses.get_overview_url("dossiers", DOSSIER)], ids=["overview", "dossier"]
)
def test_citation_link_opens_source_at_highlighted_passage(store, sized_page, url):
    excerpts = parse_csv((store / "site" / url).with_suffix(".csv").read_bytes())
    sized_page.goto(url)
    assert sized_page.locator("sup a").count() == len(excerpts) > 1
    for index, excerpt in enumerate(excerpts):
        sized_page.locator("sup a").nth(index).press("Enter")
        passage = sized_page.locator("mark:target")
        assert passage.text_content() == excerpt["text"].removeprefix("'")
        expect(passage).to_be_in_viewport()
        sized_page.locator("mark:target + a").press("Enter")
        expect(sized_page.locator("span:target")).to_contain_text(excerpt["text"].removeprefix("'"))


def test_sources_page_contains_full_texts(page):
    page.goto(OVERVIEW.replace(".html", "-sources.html"))
    displayed = {text.replace("↩\ufe0e", "") for text in page.locator(".text").all_text_contents()}
    assert displayed == {source["text"] for source in SOURCES}


@pytest.mark.skipif(not HAS_VIDEO, reason="needs the video extra")
def test_dossier_recording_link_appears_only_at_file_url(browser, store, page):
    url = addresses.get_overview_url("dossiers", "bridge", "-sources.html")
    page.goto(url)
    assert page.locator(".source a").count() == 1
    with serve_directory(store) as host, open_page(browser, f"{host}/site/") as http_page:
        http_page.goto(url)
        assert http_page.locator(".source a").count() == 0


@pytest.mark.skipif(not HAS_VIDEO, reason="needs the video extra")
def test_recording_path_appears_only_in_dossier_links(store):
    leaking_files = {
        str(file.relative_to(store / "site"))
        for file in store.glob("site/**/*.*")
        if str(store.parent).encode() in file.read_bytes()
    }
    allowed = {
        addresses.get_overview_url("dossiers", "bridge", suffix)
        for suffix in ("-sources.html", ".md", ".wiki")
    }
    assert leaking_files <= allowed


# Search

MATCHING_QUERIES = [
    *["震", "地震", "新幹線", "新潟　脱線", "「震度６の地震」", "𠮷", "🚢"],
    *["ｶﾞｿﾘﾝ", "nhk", "ＦＥＲＲＩＥＳ"],
    *["library", "halting storm", "cafe", "ZÜRICH", "οδος", "москва", '"ferry service"', "art"],
    *["3", "30", "$3.50", "(a+b) [sic]", "c++", "a\\b", "</script>", "__proto__", "#?%", '"puffin'],
]
NON_MATCHING_QUERIES = ["震地", ".*", '"service ferry"', '"librar"', "constructor", "地震 ferry"]
SEARCH_PARAMETERS = [
    {"from": "2024"},
    {"to": "1899"},
    {"from": "1896-06", "to": "2024-05-13"},
    {"from": NEXT_DAY, "to": NEXT_DAY},
    *({"kind": kind} for kind in ("story", "article", "overview")),
    *({"order": order} for order in ("newest", "oldest")),
]


def get_result_urls(page):
    return page.locator("#results a").evaluate_all("all => all.map(link => link.href)")


def compare_searches(page, store, query, **parameters):
    page.goto(get_search_url(q=query, **parameters))
    wait_for_status(page)
    settings = {{"from": "from_date", "to": "to_date"}.get(k, k): v for k, v in parameters.items()}
    expected = [f"file://{path}" for path in search(store, query, **settings).to_pydict()["page"]]
    normalize_order = list if "order" in parameters else sorted
    assert normalize_order(get_result_urls(page)) == normalize_order(expected), (query, parameters)
    return expected


def test_search_page_results_equal_library_results(page, store):
    assert [
        query
        for query in MATCHING_QUERIES + NON_MATCHING_QUERIES
        if not compare_searches(page, store, query)
    ] == NON_MATCHING_QUERIES


def test_search_page_filters_and_orders_equal_library(page, store):
    all_urls = compare_searches(page, store, "地震")
    for parameters in SEARCH_PARAMETERS:
        result_urls = compare_searches(page, store, "地震", **parameters)
        assert result_urls
        assert (len(result_urls) == len(all_urls)) == ("order" in parameters)


def test_search_page_sharded_filters_have_no_false_negatives(page, store):
    assert len(list(store.glob("site/search/2010-*/*.js"))) >= 4
    for length, (id, day, _, text) in zip((1, 2, 2, 3, 9, 2, 4), BULK[3::11], strict=True):
        result_urls = compare_searches(
            page, store, text[-length:], **{"from": day} if length == 1 else {}, to=day
        )
        assert get_site_url(store) + addresses.get_article_url(day, id) in result_urls


def test_search_page_loads_only_candidate_days(page):
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    _, day, _, text = BULK[20]
    page.goto(get_search_url(q=text[:8]))
    assert wait_for_status(page) == "1 result."
    assert [url.rpartition("/")[2] for url in requested_urls if "/newscasts/" in url] == [
        f"{day}.js"
    ]


def test_search_page_pagination_and_download_work_by_keyboard(page, store, tmp_path):
    page.goto(get_search_url(q="bulletin", order="oldest"))
    assert (wait_for_status(page), len(get_result_urls(page))) == (f"{len(BULK)} results.", 50)
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("#results a").nth(50)).to_be_focused()
    displayed = get_result_urls(page)
    save = page.get_by_role("button", name="Download")
    save.focus()
    rows = parse_csv(download_with_key(page, "Enter", tmp_path).read_bytes())
    assert [get_site_url(store) + row["page"] for row in rows] == displayed
    assert len(set(displayed)) == len(BULK)
    expect(save).to_be_focused()


@pytest.mark.parametrize("order", ["best", "oldest"])
def test_search_page_paginates_beyond_ranking_limit(browser, large_store, order):
    with open_page(browser, get_site_url(large_store)) as page:
        page.goto(get_search_url(q="notice", order=order))
        assert " so far, " in wait_for_status(page)
        for count in range(50, len(NOTICES), 50):
            expect(page.locator("#results li")).to_have_count(count)
            page.get_by_role("button", name="Show more").click()
        expect(page.locator("#results li")).to_have_count(len(NOTICES))
        expect(page.locator("#more")).to_be_hidden()
        assert wait_for_status(page) == f"{len(NOTICES):,} results."
        result_urls = search(large_store, "notice", order=order, limit=2000).to_pydict()["page"]
        normalize_order = list if order == "oldest" else sorted
        assert normalize_order(get_result_urls(page)) == normalize_order(
            f"file://{path}" for path in result_urls
        )


@pytest.mark.parametrize(
    ("query", "marks"),
    [("ガソリン", {"ガソリン", "ｶﾞｿﾘﾝ"}), ("cafes", {"café", "Café", "cafe"}), ("灯台", {"灯台"})],
    ids=["width", "accents", "after text that normalising lengthens"],
)
def test_search_page_highlights_original_spelling(page, query, marks):
    page.goto(get_search_url(q=query))
    wait_for_status(page)
    assert set(page.locator("#results mark").all_text_contents()) == marks
    assert page.evaluate("document.getElementById('results').textContent.isWellFormed()")


def test_search_page_unknown_parameters_are_ignored(page):
    page.goto(get_search_url(q="puffin", kind="none", order="none", length=1))
    assert wait_for_status(page) == "1 result."


def test_search_page_invalid_dates_show_error(page):
    page.goto(get_search_url(q="地震", to=INJECTION))
    assert wait_for_status(page).startswith(f"“{INJECTION}” is no date.")
    page.goto(get_search_url(q="地震", to="1990", **{"from": "2000"}))
    assert "Swap them" in wait_for_status(page)
