"""Each parser as a function of bytes, with its seeds and the errors that it may raise."""

import io
from collections.abc import Callable
from typing import NamedTuple
from unittest.mock import patch

from backnumber import config
from backnumber.align.readers.article_tables import read_article_table
from backnumber.align.readers.captions import read_captions
from backnumber.align.readers.corrections import read_correction_table
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.newscast_tables import read_newscast_table
from backnumber.align.readers.printed.directory import read_issue
from backnumber.align.readers.web.page import read_page
from backnumber.align.readers.web.warc import read_warc
from backnumber.errors import InputError
from backnumber.formats import dates
from backnumber.formats.dates.timestamps import TimestampParser
from backnumber.formats.images.pixels import UnreadableImageError
from backnumber.formats.mets import read_issue_mets
from backnumber.layout.readers.catalogue.directory import catalogue_directory
from backnumber.layout.readers.catalogue.listing import catalogue_listing
from backnumber.layout.readers.catalogue.patterns import PathPattern, parse_date_fields
from backnumber.layout.readers.catalogue.records import NamingOptions
from backnumber.layout.readers.iiif.presentation import read_resource
from backnumber.layout.readers.iiif.sizes import build_scaled_url, choose_offered_url
from backnumber.layout.readers.scans import decode_first_page
from backnumber.layout.readers.scans.codestream import read_codestream
from backnumber.layout.readers.scans.tiff_structure import prepare_tiff
from backnumber.layout.settings import LayoutSettings
from backnumber.overview.readers.registry import read_examples, read_sources
from backnumber.overview.readers.subjects import read_subjects
from backnumber.overview.template_file import read_template
from backnumber.overview.web_pages import parse_robots
from backnumber.site.search.terms import parse_query
from formats.news_files import TOKYO, with_sheet
from fuzz import seeds


class Target(NamedTuple):
    read: Callable[[bytes], object]
    samples: list[str | bytes]
    errors: tuple[type[Exception], ...] = ()

    @property
    def seeds(self):
        return [item.encode() if isinstance(item, str) else item for item in self.samples]


def text(data):
    return data.decode(errors="ignore")


def date(data):
    return dates.resolve_date(dates.parse_date(text(data)))


def moment(data):
    calendar = TimestampParser(TOKYO, None)
    return calendar.parse_cells(*text(data).split("|", 1)), calendar.parse_path(text(data))


def names(data):
    lines = (line[:4096] for line in text(data).split("\n"))  # no system has longer paths
    paths = sorted({path for line in lines if (path := line.strip("/"))})
    return catalogue_directory("/scans", paths, {}, NamingOptions())


def pattern(data):
    template, _, path = text(data).partition("\n")
    return parse_date_fields(PathPattern(template).match(path) or {})


def rules(data):
    path, _, file = text(data).partition("\n")
    return parse_robots(file.encode()).can_fetch(f"http://a.invalid/{path}", "backnumber")


def iiif(data):
    resource = read_resource(data)
    if resource.is_collection:
        return [item[:4] for item in resource.list_members()], resource.get_next_page()
    return resource[:4], build_scaled_url(resource.get_front_image(), 512)


def settings(data):
    with patch.object(config, "read_user_file", lambda *_: data):
        return config.read_settings(LayoutSettings, "/a/backnumber.toml")


def printed(**files):
    files = {f"{name}.xml": data for name, data in files.items()}
    return list(read_issue("post/1921-03-04", list(files), files.get, ReadContext(TOKYO)))


def news(reader, name):
    return lambda data: list(reader(name, data, ReadContext(TOKYO)))


def sheet(extension):
    """A changed archive fails its checksum, so that its XML would never be reached."""
    read = news(read_newscast_table, f"a{extension}")
    return lambda data: read(with_sheet(seeds.TABLES[extension], data))


def source(name):
    return lambda data: list(read_sources(name, io.BytesIO(data), "id"))


def examples(name):
    return lambda data: list(read_examples(name, io.BytesIO(data)))


VALUE, INPUT, IMAGE = (ValueError,), (InputError,), (UnreadableImageError,)
TARGETS = {
    "dates": Target(date, seeds.DATES, VALUE),
    "moments": Target(moment, seeds.MOMENTS, VALUE),
    "names": Target(names, seeds.PATHS),
    "patterns": Target(pattern, seeds.PATTERNS, INPUT + VALUE),
    "listing": Target(
        lambda data: catalogue_listing("/a.csv", data, NamingOptions()), [seeds.LISTING], INPUT
    ),
    "subjects": Target(lambda data: read_subjects("a.csv", data), [seeds.SUBJECTS], INPUT),
    "subjects.txt": Target(lambda data: read_subjects("a.txt", data), [seeds.SUBJECTS], INPUT),
    "verdicts": Target(news(read_correction_table, "a.csv"), [seeds.VERDICTS]),
    "captions": Target(news(read_captions, "1998-03-04_1900.srt"), seeds.CAPTIONS),
    "articles": Target(news(read_article_table, "a.csv"), [seeds.TABLES[".csv"]]),
    **{
        f"stories{extension}": Target(news(read_newscast_table, f"a{extension}"), [table])
        for extension, table in seeds.TABLES.items()
    },
    **{
        f"sheet{extension}": Target(sheet(extension), [xml])
        for extension, xml in seeds.SHEETS.items()
    },
    "sources.jsonl": Target(source("a.jsonl"), [seeds.TABLES[".jsonl"]]),
    "sources.md": Target(source("a.md"), [seeds.MARKDOWN]),
    "sources.html": Target(source("a.html"), [seeds.PAGE]),
    "sources.pdf": Target(source("a.pdf"), [seeds.TEXT_PDF]),
    "mets": Target(read_issue_mets, [seeds.METS], INPUT),
    "mets-articles": Target(lambda data: printed(m=data, a=seeds.ALTO.encode()), [seeds.METS]),
    "alto": Target(lambda data: printed(a=data), [seeds.ALTO]),
    "iiif": Target(iiif, seeds.IIIF, INPUT),
    "iiif-info": Target(lambda data: choose_offered_url("s", data, 512), [seeds.IIIF_INFO], INPUT),
    "codestream": Target(
        lambda data: (codestream := read_codestream(data)).limit_resolutions(
            data, min(codestream.levels, 1)
        ),
        seeds.CODESTREAMS,
        IMAGE,
    ),
    "tiff": Target(prepare_tiff, seeds.TIFFS, IMAGE),
    "pdf": Target(lambda data: decode_first_page(data, 32), seeds.PDFS, IMAGE),
    "page": Target(lambda data: read_page("/a.html", data, TOKYO, "id"), [seeds.PAGE]),
    "warc": Target(lambda data: list(read_warc("/a.warc", data, ReadContext(TOKYO))), [seeds.WARC]),
    "examples.wiki": Target(examples("a.wiki"), [seeds.WIKITEXT]),
    "examples.md": Target(examples("a.md"), [seeds.MARKDOWN]),
    "examples.html": Target(examples("a.html"), [seeds.PAGE]),
    "examples.xml": Target(examples("a.xml"), [seeds.EXPORT]),
    "examples.json": Target(examples("a.json"), [seeds.JSON_EXAMPLE]),
    "robots": Target(rules, [seeds.ROBOTS]),
    "template": Target(lambda data: read_template("a.txt", data), seeds.TEMPLATES, INPUT),
    "config": Target(settings, [seeds.CONFIG], INPUT),
    "query": Target(lambda data: parse_query(text(data)), [seeds.QUERY]),
}
