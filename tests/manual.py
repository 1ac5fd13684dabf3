"""The manual's blocks, commands and links, and the inputs that its examples name."""

import re
import shlex
import shutil
from datetime import date
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from archives import DAYS, render_page_jpeg, write_pages
from backnumber.synthetic import write_news_week, write_overview_set

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_MARKDOWN = MarkdownIt().enable("table")
_SHELLS = ("", "sh", "bash", "shell", "console")
# A value for each placeholder whose setting would refuse the placeholder itself.
_PLACEHOLDER_VALUES = {"N": "20", "X": "0.5", "DATE": "1921", "ZONE": "UTC"}


class Block(NamedTuple):
    language: str
    file: str | None  # from a fence such as ```csv title="stories.csv"
    text: str
    line: int


def _parse_tokens(page):
    return _MARKDOWN.parse(page.read_text("utf-8"))


def _parse_inline_tokens(page):
    return [child for token in _parse_tokens(page) for child in token.children or ()]


def parse_blocks(page):
    """A block without a language is shell, unless it is a directory tree."""
    for token in _parse_tokens(page):
        if token.type in ("fence", "code_block"):
            language, _, rest = token.info.strip().partition(" ")
            if not language and re.match(r"\S+/\s", token.content):
                language = "text"
            title_match = re.search(r'title="(.+?)"', rest)
            language = "sh" if language in _SHELLS else language
            yield Block(language, title_match and title_match[1], token.content, token.map[0] + 1)


def parse_commands(block):
    lines = (line.strip().removeprefix("$ ") for line in block.text.replace("\\\n", "").split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def find_code_spans(page):
    return [token.content for token in _parse_inline_tokens(page) if token.type == "code_inline"]


def expand_synopsis(synopsis):
    """Yield the words of `synopsis`, [optional] ones included, once per a|b choice."""
    words = [word.strip("[]") for word in shlex.split(synopsis, comments=True)]
    choices = [word.split("|") if re.fullmatch(r"\w+(\|\w+)+", word) else [word] for word in words]
    for index in range(max(map(len, choices))):
        chosen = (alternatives[index % len(alternatives)] for alternatives in choices)
        yield [_PLACEHOLDER_VALUES.get(word, word) for word in chosen]


def find_links(page):
    targets = (
        token.attrs.get("href") or token.attrs.get("src") for token in _parse_inline_tokens(page)
    )
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def find_anchors(page):
    """As GitHub makes them, but for its numbering of repeats."""
    tokens = _parse_tokens(page)
    headings = (
        tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"
    )
    texts = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def read_section(page, heading):
    return re.split(r"\n## ", page.read_text("utf-8").split(f"\n## {heading}\n")[1])[0]


def write_inputs(directory):
    """Every file and directory that the manual names without showing it."""
    write_pages(directory / "scans", title="Daily Herald")
    (directory / "odd-names/herald").mkdir(parents=True)
    for day in DAYS[:3]:
        (directory / f"odd-names/herald/{day:%d.%m.%Y}_1.jpg").write_bytes(render_page_jpeg(day))
    (directory / "full").mkdir()
    for name in ("a91f", "07c2"):
        (directory / f"full/{name}.jpg").write_bytes(render_page_jpeg(date(1921, 3, 4)))

    expected_links = write_news_week(directory)
    two_days = sorted({day for day, _ in expected_links})[:2]
    rows = [
        f"{day},{story_id},{article_id or ''}\n"
        for (day, story_id), article_id in expected_links.items()
        if day in two_days
    ]
    for name in ("true-links.csv", "corrections.csv"):
        (directory / name).write_text("".join(["date,story_id,article_id\n", *rows]), "utf-8")
    (directory / "newscasts/1998.csv").write_text(_STORIES_OF_1998, "utf-8")
    (directory / "papers/1998.csv").write_text(_ARTICLES_OF_1998, "utf-8")

    write_overview_set(directory)
    (directory / "sections.txt").write_text("Geography\nHistory\n")
    (directory / "deployments").mkdir()
    shutil.copy(ROOT / "deployments/backnumber.example.toml", directory / "deployments")
    (directory / "backnumber.toml").write_text(_CONFIG)


def write_recording(file):
    """False if the machine has no Japanese font to draw it with."""
    from generators.newscast_video import Script, write_newscast

    names = ("MTLmr3m.ttf", "ipag.ttf", "NotoSansCJK-Bold.ttc")
    fonts = [font for name in names for font in Path("/usr/share/fonts").rglob(name)]
    if fonts:
        file.parent.mkdir(exist_ok=True)
        stories = [Script("港の倉庫で火事　けが人なし")]
        write_newscast(file, stories, fonts[:1], 1, story_seconds=4, height=360, rate=4)
    return bool(fonts)


_STORIES_OF_1998 = """\
id,date,title
007,1998-03-04,港の倉庫で火事
008,1998-03-04,北浜市で地震　震度４
009,1998-03-04,梅の花が見ごろ
"""
_ARTICLES_OF_1998 = """\
id,date,headline,body
a12,1998-03-05,北浜港の倉庫で火事,四日午後、北浜港の倉庫で火事があった。
a31,1998-03-05,北浜市で震度４の地震,四日朝、北浜市で震度４の地震があった。
"""
_CONFIG = """\
out = "s3://archive/store"
[layout]
scans = "s3://archive/scans"
[align]
newscasts = "s3://archive/newscasts"
papers = "s3://archive/papers"
"""
