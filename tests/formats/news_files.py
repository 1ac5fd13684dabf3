"""Tables as the programs of users write them."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from backnumber.align.readers.interface import ReadContext
from backnumber.formats.dates.zones import ZoneResolver

TOKYO = ZoneResolver("Asia/Tokyo")


def read(reader, content, path="table.csv", order=None):
    data = content.encode() if isinstance(content, str) else content
    return list(reader(path, data, ReadContext(TOKYO, order)))


def workbook(**sheets):
    book, sink = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(sink)
    return sink.getvalue()


def with_sheet(data, sheet_xml):
    """A workbook with other bytes in the place of its last sheet's XML."""
    sink = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(sink, "w") as new:
        last = max(name for name in old.namelist() if "/sheet" in name or name == "content.xml")
        for name in old.namelist():
            new.writestr(name, sheet_xml if name == last else old.read(name))
    return sink.getvalue()


def open_document(rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return sink.getvalue()


def saved(extension, rows, encoding="utf-8", separator=","):
    """The bytes of a table whose first row is its header."""
    objects = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if extension.endswith(".gz"):
        return gzip.compress(saved(extension.removesuffix(".gz"), rows))
    if extension == ".xlsx":
        return workbook(news=rows)
    if extension == ".ods":
        cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'
        lines = ("".join(map(cell.format, row)) for row in rows)
        return open_document(
            "".join(f"<table:table-row>{item}</table:table-row>" for item in lines)
        )
    if extension == ".parquet":
        pq.write_table(pa.Table.from_pylist(objects), sink := io.BytesIO())
        return sink.getvalue()
    if extension == ".json":
        return json.dumps(objects, indent=2).encode()
    if extension == ".jsonl":
        return "\n".join(json.dumps(item, ensure_ascii=False) for item in objects).encode()
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)
