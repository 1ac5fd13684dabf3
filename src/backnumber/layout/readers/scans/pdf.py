"""A PDF's first page: its embedded scan if nothing else is visible, and otherwise a rendering."""

import re
import zlib
from collections.abc import Iterator
from math import hypot

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from backnumber.formats.images.pdf_rendering import open_first_page, render_page
from backnumber.formats.images.pixels import (
    Pixels,
    apply_orientation,
    build_corrupt_image_error,
    check_size,
)
from backnumber.layout.readers.scans.codestream import read_codestream
from backnumber.layout.readers.scans.jpeg import decode_jpeg
from backnumber.layout.readers.scans.jpeg2000 import decode_jpeg2000
from backnumber.layout.readers.scans.rasters import decode_tiff
from backnumber.layout.readers.scans.tiff_structure import wrap_group4_in_tiff

# An image described by these entries alone has no mask, inversion, palette or profile.
_PLAIN_ENTRIES = re.compile(
    rb"/(Type\s*/XObject|Subtype\s*/Image|ColorSpace\s*/Device(Gray|RGB)|Filter[\s\[]*/\w+|Name\s*/\w+"
    rb"|(Width|Height|Length|BitsPerComponent|Interpolate|Columns|Rows)\b|DecodeParms[\s\[]*<<"
    rb"|K\s+-1\b|BlackIs1\s+(true|false))"
)
_ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}


def decode_pdf(data: bytes, long_side: int) -> Pixels:
    if b"%%EOF" not in data[-1024:]:  # PDFium would render a truncated file
        raise build_corrupt_image_error("PDF", "truncated")
    with open_first_page(data) as page:
        scan = _find_full_page_image(page)
        if scan and (pixels := _decode_embedded(scan, data, long_side)) is not None:
            return apply_orientation(pixels, _ORIENTATIONS[page.get_rotation()])
        for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            _check_image(image, data)
        return render_page(page, page.get_size(), _choose_render_side(page, long_side), "PDF")


def _iter_visible_objects(page: pdfium.PdfPage) -> Iterator[pdfium.PdfObject]:
    # Topmost first. Raw calls, because a page has thousands of invisible words from OCR.
    for index in reversed(range(raw.FPDFPage_CountObjects(page))):
        handle = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFTextObj_GetTextRenderMode(handle) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            yield pdfium.PdfObject(handle, page=page, pdf=page.pdf)


def _find_full_page_image(page: pdfium.PdfPage) -> pdfium.PdfImage | None:
    """Return the topmost object if it is an opaque, unclipped image that fills the page."""
    top = next(_iter_visible_objects(page), None)
    if (
        not isinstance(top, pdfium.PdfImage)
        or raw.FPDFPageObj_HasTransparency(top)
        or raw.FPDFPageObj_CountMarks(top) > 0  # possibly a hidden layer
        or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(top)) > 0
    ):
        return None
    left, bottom, right, upper = page.get_bbox()
    width, height = right - left, upper - bottom
    columns, rows = top.get_px_size()
    coefficients = zip(top.get_matrix().get(), (width, 0, 0, height, left, bottom), strict=True)
    fills_page = all(abs(actual - expected) < height / 1000 for actual, expected in coefficients)
    is_undistorted = abs(columns * height - rows * width) < rows * width / 200
    return top if fills_page and is_undistorted else None


def _decode_embedded(image: pdfium.PdfImage, data: bytes, long_side: int) -> Pixels | None:
    stream = bytes(image.get_data())
    entries = _find_dictionary(stream, data)
    if not entries or b"/" in _PLAIN_ENTRIES.sub(b"", entries):
        return None
    match image.get_filters():
        case ["DCTDecode"]:
            return decode_jpeg(stream, long_side, use_exif=False)
        case ["JPXDecode"] if len(read_codestream(stream).depths) in (1, 3):
            return decode_jpeg2000(stream, long_side)
        case ["CCITTFaxDecode"]:
            return _decode_group4(stream, entries, image.get_px_size(), long_side)
    return None


def _decode_group4(
    stream: bytes, entries: bytes, size: tuple[int, int], long_side: int
) -> Pixels | None:
    """Return None for the other CCITT encodings."""
    required = (rb"/K\s+-1\b", rb"/Columns\s+%d\s*[/>]" % size[0])
    if b"/EncodedByteAlign" in entries or not all(re.search(entry, entries) for entry in required):
        return None
    inverted = bool(re.search(rb"/BlackIs1\s+true", entries))
    return decode_tiff(wrap_group4_in_tiff(stream, *size, inverted), long_side)


def _find_dictionary(stream: bytes, data: bytes) -> bytes | None:
    """PDFium does not expose an image's dictionary, but it precedes the stream uncompressed."""
    dictionaries = set()
    offset = data.find(stream[:1024]) if stream else -1
    while offset >= 0:
        if data.startswith(stream, offset):
            dictionaries.add(data[max(data.rfind(b"obj", 0, offset), 0) : offset])
        offset = data.find(stream[:1024], offset + len(stream))
    return dictionaries.pop() if len(dictionaries) == 1 else None


def _check_image(image: pdfium.PdfImage, data: bytes) -> None:
    """PDFium renders part of a corrupt image without reporting an error."""
    check_size(*image.get_px_size())
    match image.get_filters():
        case [*_, "DCTDecode"]:
            decode_jpeg(bytes(image.get_data(decode_simple=True)), 1)
        case [*_, "JPXDecode"]:
            read_codestream(bytes(image.get_data(decode_simple=True)))
        case ["FlateDecode", *_]:
            _check_deflated(bytes(image.get_data()))
        case ["CCITTFaxDecode"] if not _has_end_of_block(stream := bytes(image.get_data())):
            _decode_group4(stream, _find_dictionary(stream, data) or b"", image.get_px_size(), 64)


def _has_end_of_block(group4: bytes) -> bool:
    """The end-of-block code is optional. If it is present, the stream needs no test decode."""
    return f"{int.from_bytes(group4[-8:]):064b}".rstrip("0").endswith("000000000001" * 2)


def _check_deflated(stream: bytes) -> None:
    inflater = zlib.decompressobj()
    try:
        for start in range(0, len(stream), 16384):  # in chunks, to bound memory
            inflater.decompress(stream[start : start + 16384])
    except zlib.error as error:
        raise build_corrupt_image_error("PDF") from error
    if not inflater.eof:
        raise build_corrupt_image_error("PDF")


def _choose_render_side(page: pdfium.PdfPage, long_side: int) -> int:
    """A page that has only images is rendered at no more than their highest resolution."""
    max_resolution = 0.0
    for item in _iter_visible_objects(page):
        if not isinstance(item, pdfium.PdfImage):
            return long_side
        a, b, c, d, _, _ = item.get_matrix().get()
        for pixels, points in zip(item.get_px_size(), (hypot(a, b), hypot(c, d)), strict=True):
            max_resolution = max(max_resolution, pixels / points if points else 0)
    return min(max(round(max_resolution * max(page.get_size())), 1), long_side)
