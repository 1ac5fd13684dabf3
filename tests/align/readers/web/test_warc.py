import gzip
import io
import random
from datetime import date

import pytest

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Article
from backnumber.align.readers.web.warc import read_warc
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord

LEAD = "The ferry to the island will run twice a day from April."
PAGE = f"<html><h1>Island ferry returns</h1><p>{LEAD}</p>".encode()
URL = "http://example.org/ferry"


def build_record(
    payload=PAGE, url=URL, status="200 OK", kind="text/html", headers="", type="response"
):
    if type == "response":
        payload = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\n{headers}\r\n".encode() + payload
        kind = "application/http"
    header = (
        f"WARC/1.0\r\nWARC-Type: {type}\r\nWARC-Target-URI: <{url}>\r\nContent-Type: {kind}\r\n"
        f"WARC-Date: 2020-05-01T20:00:00Z\r\nContent-Length: {len(payload)}\r\n\r\n"
    )
    return header.encode() + payload + b"\r\n\r\n"


def read(data):
    return list(read_warc("crawl.warc", data, ReadContext(ZoneResolver("Asia/Tokyo"))))


COMPRESSIONS = {
    "plain": b"".join,
    "each record": lambda records: b"".join(map(gzip.compress, records)),
    "whole file": lambda records: gzip.compress(b"".join(records)),
}


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_read_warc_only_html_is_read_and_capture_date_is_fallback(compression):
    dated = "http://example.org/2019/12/24/ferry"
    records = [
        build_record(type="request"),
        build_record(status="404 Not Found"),
        build_record(kind="image/png"),
    ]
    records += [build_record(), build_record(url=dated, type="resource")]
    assert [
        (result.id, result.url, result.row, result.date)
        for result in read(COMPRESSIONS[compression](records))
    ] == [
        (URL, URL, 4, date(2020, 5, 2)),
        (dated, dated, 5, date(2019, 12, 24)),
    ]


def test_read_warc_http_encodings_are_decoded():
    compressed = gzip.compress(PAGE)
    chunks = b"".join(
        b"%x\r\n%s\r\n" % (len(part), part) for part in (compressed[:9], compressed[9:], b"")
    )
    headers = "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
    data = build_record(chunks, headers=headers) + build_record(headers=headers)
    assert [article.lead for article in read(data)] == [LEAD, LEAD]


def test_read_warc_unreadable_page_is_rejected_and_next_is_read():
    bad, good = read(
        build_record(b"\x8b\x01\x02", headers="Content-Encoding: br\r\n") + build_record()
    )
    assert (bad.row, good.row) == (1, 2)
    assert bad.reason.startswith(f"{URL}: its br compression")


@pytest.mark.parametrize("compression", ["plain", "each record"])
def test_read_warc_truncated_file_keeps_earlier_records(compression):
    rng, record_bytes = random.Random(0), COMPRESSIONS[compression]([build_record()])
    for _ in range(60):
        complete_count = rng.randrange(4)
        *articles, last = read(
            record_bytes * complete_count + record_bytes[: rng.randrange(1, len(record_bytes) - 20)]
        )
        assert [type(article) for article in articles] == [Article] * complete_count
        assert (type(last), last.row) == (RejectedRecord, complete_count + 1)


@pytest.mark.parametrize("data", [b"", PAGE])
def test_read_warc_other_format_is_rejected(data):
    assert [type(result) for result in read(data)] == [RejectedRecord]


def test_read_warc_warcio_output_is_read():
    file = io.BytesIO()
    writer = pytest.importorskip("warcio").WARCWriter(file)
    writer.write_record(writer.create_warcinfo_record("crawl.warc.gz", {}))
    response = io.BytesIO(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + PAGE)
    writer.write_record(writer.create_warc_record(URL, "response", payload=response))
    assert [(article.row, article.lead) for article in read(file.getvalue())] == [(2, LEAD)]


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_read_warc_stream_is_read_lazily(compression):
    image = build_record(random.Random(0).randbytes(1 << 20), kind="image/png")
    stream = io.BytesIO(COMPRESSIONS[compression]([build_record(), image, build_record()]))
    articles = read_warc("crawl.warc", stream, ReadContext(ZoneResolver("Asia/Tokyo")))
    assert next(articles).row == 1
    assert stream.tell() < len(image) / 2
    assert [article.row for article in articles] == [3]
