"""A store of all three jobs, with HTML injection in every name."""

import csv
import io
import json
from datetime import date

from lxml import html

from archives import DAYS, render_page_jpeg, write_pages
from backnumber import run_align, run_layout, write_overviews
from overviews import write_rows

# A file name cannot contain a slash.
FILE_INJECTION = "=<blink>\"'&amp;<img src=x onerror=alert(1)>__proto__#?%"
INJECTION = f"{FILE_INJECTION}</script><script>alert(2)</script>"
TITLE, OLD_TITLE = f"{INJECTION} $x^$ 朝日", "__proto__"
SUBJECT, DOSSIER = f"{INJECTION} Tarnsey", "地震"
DAY, NEXT_DAY, PAPERS_ONLY_DAY, OLD_DAY = "2024-05-13", "2024-05-14", "2024-05-20", "1896-06-15"

STORIES = [
    (INJECTION, DAY, f"{INJECTION} 北浜信金が破綻 預金は全額保護"),
    ("__proto__", DAY, "新潟で震度６の地震 新幹線が脱線"),
    ("007", DAY, "新潟の地震 避難所に住民"),
    ("s,4", DAY, "Harbour ferry service halted by storms"),
    ("-5", DAY, "Storm closes the harbour café"),
    ("s6", DAY, "北浜港でｶﾞｿﾘﾝ流出"),
    ("s7", DAY, "北浜市長が会見 預金と地震に言及"),
    ("007", NEXT_DAY, "Libraries reopen after the storm"),
    ("old", OLD_DAY, "三陸で地震と大津波"),
]
ARTICLES = [
    (
        INJECTION,
        NEXT_DAY,
        f"{INJECTION} 北浜信用金庫が破綻、預金は全額保護",
        f"北浜信金が13日、破綻した。預金は全額保護される。\n{INJECTION}",
    ),
    (
        "__proto__",
        NEXT_DAY,
        "新潟で震度6の地震、新幹線が脱線",
        "13日夕、新潟で震度6の地震があり、新幹線が脱線した。",
    ),
    ("0012", NEXT_DAY, "新潟の避難所に住民300人", "地震のあと、住民は体育館で夜を明かした。"),
    (
        "a4",
        NEXT_DAY,
        "Storms halt harbour ferry service",
        "The ferry\nservice was halted by storms. Two ferries stayed in the harbour.",
    ),
    (
        "@5",
        NEXT_DAY,
        "Café Zürich closes in the storm",
        "A party of 30 left the harbour cafe. It costs $3.50 (a+b) [sic] in C++ or a\\b.",
    ),
    ("a6", NEXT_DAY, "ガソリンが北浜港に流出", "ＮＨＫによると、𠮷田さんの船🚢から漏れた。"),
    (
        "a7",
        PAPERS_ONLY_DAY,
        "The library shows art",
        "Its 3 rooms serve the ferry, ΟΔΟΣ and Москва.",
    ),
    ("a8", PAPERS_ONLY_DAY, "沈黙の記録", "あ……" * 200 + "灯台" + "🌊" * 200),
    ("old", OLD_DAY, "三陸で地震と大津波", "15日夜、三陸沖の地震で大津波が起きた。"),
]
SOURCES = [
    {
        "id": INJECTION,
        "title": INJECTION,
        "url": "javascript:alert(3)",
        "text": f"🚢 𠮷.\n\nTarnsey has a ferry named {INJECTION} that sails from the pier hourly."
        "\n\nNothing else is known.\n\nThe ferry to Tarnsey leaves the north pier only in summer.",
    },
    {
        "id": "x" * 200,
        "title": "Birds of Tarnsey",
        "url": 'https://example.org/"><blink>',
        "text": "Tarnsey is known for the puffin, which nests on its cliffs from April to August.",
    },
]


def write_stories(path, stories):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [{"id": id, "date": day, "title": title} for id, day, title in stories]
    return write_rows(path, [row | {"time": "19:00", "outlet": INJECTION} for row in rows])


def write_articles(path, articles):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [
        dict(zip(("id", "date", "headline", "body"), values, strict=True)) for values in articles
    ]
    editions = {OLD_DAY: "evening"}
    return write_rows(
        path, [row | {"edition": editions.get(row["date"], "morning")} for row in rows]
    )


def write_store(directory, cluster):
    """Existing files in the `tv` and `press` subdirectories are ingested too."""
    store, settings = directory / "store", {"scheduler": cluster.address}
    scans = write_pages(directory / f"scans {FILE_INJECTION}", title=FILE_INJECTION)
    (scans / f"{FILE_INJECTION}-1916-03-01.jpg").write_bytes(b"broken")
    run_layout(scans, store, title=TITLE, **settings)
    (old_scans := directory / "old").mkdir()
    for day in DAYS:
        (old_scans / f"{FILE_INJECTION}-{date(day.year - 100, day.month, 5)}.jpg").write_bytes(
            render_page_jpeg(day)
        )
    run_layout(old_scans, store, title=OLD_TITLE, **settings)

    write_stories(
        directory / "tv" / f"{FILE_INJECTION}.jsonl", [*STORIES, ("undated", INJECTION, "Lost")]
    )
    write_articles(directory / "press/articles.jsonl", ARTICLES)
    (directory / "press" / f"{FILE_INJECTION}.parquet").write_bytes(b"broken")
    run_align(directory / "tv", directory / "press", store, **settings)

    (template := directory / "template.txt").write_text(
        "Transport: ferry, pier\n<blink>Birds: puffin"
    )
    sources = write_rows(directory / f"sources {FILE_INJECTION}.jsonl", SOURCES)
    subjects = [f"{SUBJECT} | Tarnsey", "__proto__"]
    write_overviews(subjects, sources, store, template=template, **settings)
    write_overviews([DOSSIER, "bridge"], store, store, model="dossiers", **settings)
    return store


def parse_pages(store):
    """Return the tree of values page, by its path within the site."""
    return {
        str(path.relative_to(store / "site")): html.fromstring(path.read_text("utf-8"))
        for path in sorted(store.glob("site/**/*.html"))
    }


def parse_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def parse_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]
