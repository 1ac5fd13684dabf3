"""Rendering of a PDF's first page with PDFium."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from threading import RLock

import numpy as np
import pypdfium2 as pdfium

from backnumber.formats.images.pixels import Pixels, UnreadableImageError, build_corrupt_image_error

_PDFIUM_LOCK = RLock()  # PDFium is not thread-safe, even across documents

# PDFium rebuilds the missing cross-reference table.
_ONE_IMAGE_PDF = b"""%%PDF-1.5
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 1 1]/Contents 4 0 R
/Resources<</XObject<</Scan 5 0 R>>>>>> endobj
4 0 obj <</Length 8>> stream
/Scan Do
endstream endobj
5 0 obj <</Subtype/Image/Filter/JPXDecode/Width %d/Height %d/Length %d>> stream
%b
endstream endobj
trailer <</Root 1 0 R>>
"""


@contextmanager
def open_first_page(data: bytes) -> Iterator[pdfium.PdfPage]:
    try:
        with _PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
            page = document[0]
            if not np.isfinite(page.get_size()).all():
                raise build_corrupt_image_error("PDF")
            yield page
    except UnicodeError as error:  # pypdfium2 decodes every name in the file as UTF-8
        raise build_corrupt_image_error("PDF") from error
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableImageError(
                "the PDF is encrypted; supply a copy with no password"
            ) from error
        raise build_corrupt_image_error("PDF") from error


def render_page(page: pdfium.PdfPage, size: Sequence[float], long_side: int, name: str) -> Pixels:
    """Render on white, without annotations, in the aspect ratio of `size`. `name` is the format."""
    width, height = (max(round(side * long_side / max(size)), 1) for side in size)
    with closing(pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0)
        pixels = np.array(bitmap.to_numpy()[..., ::-1], np.uint8)
    if pixels.min() == 255:  # PDFium silently omits what it cannot decode
        raise build_corrupt_image_error(name, "corrupt, or its first page is blank")
    return pixels


def render_jpeg2000(data: bytes, size: tuple[int, int], long_side: int) -> Pixels:
    """The fallback for files that Pillow cannot reduce. PDFium reduces every variant."""
    with open_first_page(_ONE_IMAGE_PDF % (*size, len(data), data)) as page:
        return render_page(page, size, min(long_side, max(size)), "JPEG 2000")
