"""Every reader in this process, on a small and a tenfold input, beside a peer or a bare parser."""

import csv
import io
import json
from functools import partial

import mwparserfromhell
import openpyxl
import pyarrow.parquet as pq
import pypdfium2
import pysubs2
import trafilatura
from lxml import etree
from markdown_it import MarkdownIt
from warcio.archiveiterator import ArchiveIterator

from backnumber.align.readers.article_tables import read_article_table
from backnumber.align.readers.captions import read_captions
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.printed.directory import read_issue
from backnumber.align.readers.web.page import read_page
from backnumber.align.readers.web.warc import read_warc
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.images.encoding import THUMBNAIL_SIDE
from backnumber.formats.rejections import RejectedRecord
from backnumber.layout.readers.scans import decode_first_page
from backnumber.overview.readers.registry import read_examples, read_sources
from benchmarks import inputs, peers, reader_files
from benchmarks.measure import measure_min_time
from benchmarks.tables import print_header, print_row, report_failure

_ZONE = ZoneResolver("Asia/Tokyo")
_IMAGES = {
    "JP2": ("jp2", "Pillow at reduce=3"),
    "JPEG": ("jpg", "bare draft"),
    "Group 4 TIFF": ("tif", "bare pyvips"),
    "PNG": ("png", "bare pyvips"),
    "WebP": ("webp", "bare pyvips"),
    "PDF scan": ("pdf", "bare pypdfium2"),
}
_TABLES = {
    "csv": ("csv", lambda data: list(csv.DictReader(io.StringIO(data.decode())))),
    "jsonl": ("json", lambda data: list(map(json.loads, data.splitlines()))),
    "parquet": ("pyarrow", lambda data: pq.read_table(io.BytesIO(data)).to_pylist()),
    "xlsx": (
        "openpyxl",
        lambda data: list(openpyxl.load_workbook(io.BytesIO(data))["news"].values),
    ),
}


def run(context):
    print_header(
        "Minimum of several calls. Except for trafilatura, a peer only decodes or parses.",
        *("Reader", "Small input", "Small, ms", "Tenfold, ms", "Growth"),
        *("Peer", "Its tenfold, ms", "Its time / ours"),
    )
    for label, count, unit, generate, read, peer, read_with_peer in _list_cases(context):
        with report_failure(label):
            count = context.scale_size(count, 40 if unit == "thousand pixels" else 2)
            small, large = generate(count), generate(10 * count)
            records = list(read(small))
            if not records or any(isinstance(record, RejectedRecord) for record in records):
                raise ValueError(f"the reader refuses its input: {records[:1]}")
            our_ms = [
                1000 * measure_min_time(lambda data=data, read=read: list(read(data)), 0.2)
                for data in (small, large)
            ]
            peer_ms = 1000 * measure_min_time(partial(read_with_peer, large), 0.2)
            print_row(
                label,
                f"{count:,} {unit}",
                *our_ms,
                our_ms[1] / our_ms[0],
                peer,
                peer_ms,
                peer_ms / our_ms[1],
            )


def _list_cases(context):
    """A label, a small size and its unit, the input's generator, our reader, and the peer."""

    def load_pages(count):
        paths = sorted(context.get_input(inputs.write_pages, 1)[0].rglob("*.html"))
        return [path.read_bytes() for path in paths[:count]]

    for label, (kind, peer) in _IMAGES.items():
        yield (
            label,
            600,
            "thousand pixels",
            partial(_generate_scan, kind),
            _read_scan,
            peer,
            peers.DECODERS[peer],
        )
    for extension, peer in _TABLES.items():
        read = partial(read_article_table, f"papers.{extension}", context=ReadContext(_ZONE))
        yield (
            extension,
            500,
            "articles",
            partial(reader_files.generate_table, f".{extension}"),
            read,
            *peer,
        )
    yield (
        "Captions",
        300,
        "lines",
        reader_files.generate_captions,
        _read_captions,
        "pysubs2",
        _parse_with_pysubs2,
    )
    yield "HTML", 5, "pages", load_pages, _read_pages, "trafilatura", _parse_with_trafilatura
    yield (
        *("WARC", 5, "pages", lambda count: reader_files.generate_warc(load_pages(count))),
        *(
            partial(read_warc, "a.warc.gz", context=ReadContext(_ZONE)),
            "warcio + trafilatura",
            _parse_with_warcio,
        ),
    )
    yield "ALTO", 20, "articles", reader_files.generate_alto, _read_alto, "lxml", etree.fromstring
    for label, generate, extension, peer, parse in (
        ("Markdown", reader_files.generate_markdown, "md", "markdown-it", MarkdownIt().parse),
        (
            "Wikitext",
            reader_files.generate_wikitext,
            "wiki",
            "mwparserfromhell",
            mwparserfromhell.parse,
        ),
    ):
        read = partial(_read_examples, f"Bridge.{extension}")
        yield label, 20, "sections", generate, read, peer, lambda data, p=parse: p(data.decode())
    yield (
        "PDF text",
        4,
        "pages",
        reader_files.generate_pdf,
        _read_sources,
        "pypdfium2",
        _parse_with_pdfium,
    )


def _generate_scan(kind, thousand_pixels):
    return inputs.encode_scan(kind, round((1500 * thousand_pixels) ** 0.5))


def _read_scan(data):
    return [decode_first_page(data, THUMBNAIL_SIDE)]


def _read_captions(data):
    return read_captions("news_2000-01-01_1900.srt", data, ReadContext(_ZONE))


def _read_pages(pages):
    return [read_page("/papers/2000/01/01/a.html", page, _ZONE, "a") for page in pages]


def _read_alto(data):
    items = read_issue("/herald/1921-03-04", ["0001.xml"], lambda name: data, ReadContext(_ZONE))
    return [record for _, record in items]


def _read_examples(name, data):
    return read_examples(name, io.BytesIO(data))


def _read_sources(data):
    return read_sources("a.pdf", io.BytesIO(data), "a")


def _parse_with_pysubs2(data):
    return pysubs2.SSAFile.from_string(data.decode())


def _parse_with_trafilatura(pages):
    return [trafilatura.extract(page) for page in pages]


def _parse_with_warcio(data):
    return _parse_with_trafilatura(
        record.content_stream().read() for record in ArchiveIterator(io.BytesIO(data))
    )


def _parse_with_pdfium(data):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]
