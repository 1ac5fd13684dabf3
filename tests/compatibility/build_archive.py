"""Build an archive of stores that an earlier release wrote from generated inputs.

Install the release in its own environment. Then, from the repository's root:

    PYTHONPATH=tests .venv/bin/python tests/compatibility/build_archive.py \\
        RELEASE_VENV/bin/backnumber tests/compatibility/COMMIT.tar.xz

A store records absolute paths, so the build runs in BUILD_DIRECTORY, which it creates and
removes. Never rebuild a committed archive: add one for each release.

The archive contains:

    store/             all three jobs, and every kind of user state
    sources/           the inputs of store/
    delivery/          a further day of news, which the release has not read
    exports/           each table of store/, exported by the release as JSON Lines
    deleted-source/    store/, sources/ and exports/ after an overview source was deleted
    moved-store/       the same after a store that is its own overview source was moved

Commit 0eb0fb1 leaves stale and duplicate rows in the last two. They are separate stores because
that bug disappears in a run that writes a full manifest, which about every fiftieth commit does.
"""

import argparse
import csv
import json
import lzma
import shutil
import subprocess
import tarfile
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

from searx_mock import searxng

BUILD_DIRECTORY = Path("/srv/backnumber-archive")
TABLE_NAMES = (
    *("pages", "periods", "eras", "eigenpages", "shared_space", "unusual"),
    *("stories", "articles", "links", "sources", "subjects", "excerpts", "inputs"),
)
NEWS_DAYS = [date(1998, 3, 2), date(1998, 3, 12), date(1998, 3, 22)]
DELIVERY_DAY = date(1998, 4, 20)
TOWNS = ("Kitahama", "Minato", "Aobadai", "Shirakawa", "Tsukimi", "Harukawa", "Nagisa", "Momiji")
EVENTS = (
    ("Fire destroys timber warehouse at {}", "A fire destroyed a timber warehouse at {}."),
    ("Ferry collides with trawler off {}", "A ferry collided with a trawler off {} in fog."),
    ("Teachers strike over pensions in {}", "Teachers in {} went on strike over pensions."),
    ("Museum recovers stolen scroll in {}", "The museum in {} has recovered a stolen scroll."),
    ("Landslide blocks railway near {}", "A landslide blocked the railway near {} overnight."),
    ("Brewery wins export prize for {}", "A brewery has won an export prize for {}."),
)
ISLAND_SECTIONS = {
    "Geography": "{} lies {} kilometres west of the mainland, and has a coast of granite cliffs.",
    "History": "{} was settled by farmers in the ninth century, who built {} chapels there.",
    "Economy": "Fishing employs most people on {}, and {} boats export herring to market.",
}
EXAMPLE_ISLANDS = ("Averholm", "Brannock", "Corvay", "Dunsker", "Eskholm")
SUBJECT_ISLANDS = ("Kelderay", "Tarnsey")
USER_SECTION = """
# Added by the archivist.
[[section]]
heading = "Seabirds"
keywords = ["puffins", "gannets", "nest"]
words = 40
"""

type CommandRunner = Callable[..., None]


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_csv(path: Path, header: str, rows: list[tuple[object, ...]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def write_scans(directory: Path, title: str, years: range, issues_per_year: int) -> None:
    """Write noise-free front pages, which compress well, with a redesign in 1904."""
    (directory / title).mkdir(parents=True)
    for year in years:
        for month in range(1, issues_per_year + 1):
            random = Random(f"{title} {year} {month}")
            column_count, masthead_height = (6, 30) if year < 1904 else (3, 80)
            column_width = 216 // column_count
            image = Image.new("L", (240, 320), 235)
            draw = ImageDraw.Draw(image)
            for left in range(24, 210, 24):
                draw.rectangle((left, 14, left + 14, masthead_height), fill=20)
            for left in range(12, 228, column_width):
                headline_top = random.randrange(masthead_height + 12, 280, 4)
                for top in range(masthead_height + 12, 306, 4):
                    draw.rectangle((left, top, left + column_width - 7, top + 1), fill=90)
                draw.rectangle((left, headline_top, left + column_width - 7, headline_top + 5), 20)
            image.save(directory / title / f"{title}-{year}-{month:02}-15.png")


def write_news_day(directory: Path, day: date) -> None:
    """Write story `sDD-N` and article `aDD-N`, in the next day's paper, for each event N."""
    stories, articles = [], []
    towns = Random(str(day)).sample(TOWNS, len(EVENTS))
    for index, ((headline, lead), town) in enumerate(zip(EVENTS, towns, strict=True)):
        suffix = f"{day.day:02}-{index}"
        stories.append((f"s{suffix}", day, "19:00", headline.format(town)))
        body = f"{lead.format(town)}\nOfficials in {town} gave details on {day:%B} {day.day}."
        articles.append((f"a{suffix}", day + timedelta(1), headline.format(town), body))
    write_csv(directory / f"newscasts/{day}.csv", "id,date,time,title", stories)
    write_csv(directory / f"papers/{day}.csv", "id,date,headline,body", articles)


def write_offset_news(directory: Path, day: date, town: str) -> None:
    """Write a story and a saved page whose timestamps state `day`, but are a day later in Tokyo."""
    headline = f"Observatory at {town} discovers a comet"
    write_csv(
        directory / f"newscasts/wire-{town.lower()}.csv",
        "id,date,title",
        [(f"wire-{town.lower()}", f"{day}T20:00:00-05:00", headline)],
    )
    write_text(
        directory / f"papers/comet-{town.lower()}.html",
        f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{headline}</title>
<meta property="og:site_name" content="The Generated Courier">
<meta property="article:published_time" content="{day}T21:30:00-05:00">
<link rel="canonical" href="https://example.org/comet-{town.lower()}"></head>
<body><article><h1>{headline}</h1>
<p>Astronomers at the {town} observatory have discovered a comet with a faint green tail.</p>
<p>It will be visible through binoculars for three weeks, low in the western sky after dusk.</p>
</article></body></html>
""",
    )


def describe_island(name: str) -> dict[str, str]:
    return {heading: text.format(name, len(name)) for heading, text in ISLAND_SECTIONS.items()}


def write_overview_inputs(directory: Path) -> None:
    for name in EXAMPLE_ISLANDS:
        sections = (f"## {heading}\n{text}\n" for heading, text in describe_island(name).items())
        write_text(directory / f"examples/{name.lower()}.md", f"# {name}\n{''.join(sections)}")
    documents = {
        "Kelderay": "Kelderay lies six kilometres north of the mainland, with a granite coast. "
        "Kelderay was settled by monks in the tenth century. "
        "Puffins and gannets nest on Kelderay every summer.",
        "Tarnsey": "Fishing employs forty people on Tarnsey, whose boats export crab. "
        "Farmers built two chapels on Tarnsey in the twelfth century.",
    }
    rows = ({"id": name.lower(), "title": name, "text": text} for name, text in documents.items())
    write_text(directory / "islands.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    write_text(directory / "subjects.txt", "".join(f"{name}\n" for name in SUBJECT_ISLANDS))


def build_web_pages() -> dict[str, str]:
    """Return the only sources on the subject Orvel, by URL path."""
    texts = {
        "geography": "Orvel lies eleven kilometres south of the mainland, and has a coast of "
        "basalt cliffs. The highest hill on Orvel rises ninety metres above the western bay.",
        "history": "Orvel was settled by shepherds in the eighth century. In the next century "
        "the farmers of Orvel built a chapel and a stone pier beside the landing.",
    }
    return {
        f"/orvel-{topic}": f"<!doctype html><html><head><title>Orvel</title></head>"
        f"<body><article><h1>Orvel</h1><p>{text}</p></article></body></html>"
        for topic, text in texts.items()
    }


def build_layout(run_command: CommandRunner, sources: Path, store: Path) -> None:
    write_scans(sources / "scans", "herald", range(1900, 1908), issues_per_year=3)
    write_scans(sources / "scans", "gazette", range(1900, 1904), issues_per_year=1)
    run_command("layout", sources / "scans", "--out", store)


def align_news(run_command: CommandRunner, sources: Path, store: Path) -> None:
    options = ("--newscasts", sources / "newscasts", "--papers", sources / "papers")
    run_command("align", *options, "--out", store)


def build_align(run_command: CommandRunner, sources: Path, store: Path) -> None:
    for day in NEWS_DAYS:
        write_news_day(sources, day)
    write_offset_news(sources, date(1998, 3, 5), "Lindow")
    align_news(run_command, sources, store)

    # The labels deny every match. The fitted model therefore links none of the obvious pairs,
    # which distinguishes it from any default model, whatever that model's features are.
    labels = [
        (day, f"s{day.day:02}-{index}", "") for day in NEWS_DAYS for index in range(len(EVENTS))
    ]
    write_csv(sources / "true-links.csv", "date,story_id,article_id", labels)
    run_command("align-fit", store, sources / "true-links.csv", "--from-scratch")

    # The second file reverses the first's verdict on s12-2. It is later by name and by mtime.
    corrections = {
        "corrections-1.csv": [
            ("1998-03-02", "s02-0", "a02-0", "confirmed"),
            ("1998-03-02", "s02-1", "a02-4", "confirmed"),
            ("1998-03-12", "s12-2", "a12-2", "confirmed"),
        ],
        "corrections-2.csv": [
            ("1998-03-12", "s12-2", "a12-2", "rejected"),
            ("1998-03-12", "s12-3", "", "confirmed"),
            ("1998-03-22", "s22-5", "a22-5", "confirmed"),
        ],
    }
    for name, rows in corrections.items():
        write_csv(sources / name, "date,story_id,article_id,verdict", rows)
        run_command("align", "--corrections", sources / name, "--out", store)


def build_overviews(run_command: CommandRunner, sources: Path, store: Path) -> None:
    write_overview_inputs(sources)
    options = ("--sources", sources / "islands.jsonl", "--out", store)
    run_command("overview", "train", "--examples", sources / "examples", *options)
    template = store / "models/default/template.toml"
    write_text(template, template.read_text(encoding="utf-8") + USER_SECTION)
    run_command("overview", "write", sources / "subjects.txt", *options)
    with searxng(build_web_pages()) as server:
        run_command(
            "overview", "write", "--subject", "Orvel", "--searxng", server.address, *options
        )
    write_dossier(run_command, store)


def write_dossier(run_command: CommandRunner, store: Path) -> None:
    options = ("--model", "dossiers", "--sources", store, "--out", store)
    run_command("overview", "write", "--subject", "warehouse", *options)


def build_site(run_command: CommandRunner, store: Path) -> None:
    write_text(store / "site/opening-hours.html", "<p>The reading room opens at nine.</p>\n")
    run_command("site", store, "--name", "Kitahama City Library", "--notice", "For study only.")


def build_deleted_source_store(run_command: CommandRunner, directory: Path) -> None:
    """Run `overview write` before and after one of two source files is deleted."""
    sources, store = directory / "sources", directory / "store"
    write_text(sources / "documents/a.txt", "Kelderay lies six kilometres north of the mainland.\n")
    write_text(sources / "documents/b.txt", "Kelderay was settled by monks in the tenth century.\n")
    write_text(sources / "sections.txt", "History: settled, century\n")
    options = ("--template", sources / "sections.txt", "--sources", sources / "documents")
    command = ("overview", "write", "--subject", "Kelderay", *options, "--out", store)
    run_command(*command)
    (sources / "documents/a.txt").unlink()
    run_command(*command)
    export_tables(run_command, directory, ("sources",))


def build_moved_store(run_command: CommandRunner, directory: Path) -> None:
    """Write a dossier on the store itself, before and after the store is moved."""
    sources, store = directory / "sources", directory / "store-before-move"
    write_news_day(sources, NEWS_DAYS[0])
    align_news(run_command, sources, store)
    write_dossier(run_command, store)
    write_dossier(run_command, store.rename(directory / "store"))
    export_tables(run_command, directory, ("sources",))


def export_tables(run_command: CommandRunner, directory: Path, names: tuple[str, ...]) -> None:
    (directory / "exports").mkdir()
    for name in names:
        path = directory / f"exports/{name}.jsonl"
        run_command("export", directory / "store", name, "--format", "jsonl", "--to", path)


def run_program(program: Path, *arguments: object) -> None:
    subprocess.run([program, *map(str, arguments)], check=True, cwd=BUILD_DIRECTORY)


def clear_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def build_archive(program: Path, archive_path: Path) -> None:
    run_command = partial(run_program, program)
    sources, store = BUILD_DIRECTORY / "sources", BUILD_DIRECTORY / "store"
    # An existing directory raises FileExistsError here, so the cleanup never deletes it.
    BUILD_DIRECTORY.mkdir()
    try:
        build_layout(run_command, sources, store)
        build_align(run_command, sources, store)
        build_overviews(run_command, sources, store)
        build_site(run_command, store)
        export_tables(run_command, BUILD_DIRECTORY, TABLE_NAMES)
        write_news_day(BUILD_DIRECTORY / "delivery", DELIVERY_DAY)
        write_offset_news(BUILD_DIRECTORY / "delivery", date(1998, 4, 25), "Marlow")
        build_deleted_source_store(run_command, BUILD_DIRECTORY / "deleted-source")
        build_moved_store(run_command, BUILD_DIRECTORY / "moved-store")
        with tarfile.open(archive_path, "w:xz", preset=9 | lzma.PRESET_EXTREME) as archive:
            for path in sorted(BUILD_DIRECTORY.iterdir()):
                archive.add(path, path.name, filter=clear_owner)
    finally:
        shutil.rmtree(BUILD_DIRECTORY)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path, help="the release's backnumber executable")
    parser.add_argument("archive", type=Path, help="the .tar.xz file to write")
    arguments = parser.parse_args()
    build_archive(arguments.program.absolute(), arguments.archive)
