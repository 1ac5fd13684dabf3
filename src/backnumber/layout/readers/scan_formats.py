"""The registry of scan formats. The catalogue selects by extension, and the decoder by content."""

import re
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from backnumber.formats.registry import ReaderRegistry

# A decoder maps a file's bytes and the requested long side to pixels.
type Decoder = Callable[[bytes, int], NDArray[np.uint8]]


class ScanFormat(NamedTuple):
    name: str
    extensions: str
    decode_cost: int  # of several copies of a page, the cheapest is decoded
    signature: bytes  # a regular expression that matches at the start of the file
    # "module:function" in `scans`. It is imported on use, as only the decoding process needs it.
    decoder: str


_JP2_SIGNATURE = rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51"
# The first matching signature applies. PDF is last, because its signature has no fixed offset.
SCAN_FORMATS = (
    ScanFormat("JPEG", ".jpg .jpeg .jpe .jfif", 0, rb"\xff\xd8\xff", "jpeg:decode_jpeg"),
    ScanFormat("JPEG 2000", ".jp2 .j2k .jpx .jpf", 1, _JP2_SIGNATURE, "jpeg2000:decode_jpeg2000"),
    ScanFormat("TIFF", ".tif .tiff", 4, rb"II[*+]\0|MM\0[*+]", "rasters:decode_tiff"),
    ScanFormat("PNG", ".png", 2, rb"\x89PNG\r\n\x1a\n", "rasters:decode_png"),
    ScanFormat("WebP", ".webp", 2, rb"RIFF.{4}WEBP", "rasters:decode_webp"),
    ScanFormat("PDF", ".pdf", 3, rb".{0,1019}%PDF-", "pdf:decode_pdf"),
)
FORMAT_NAMES = " or ".join(", ".join(entry.name for entry in SCAN_FORMATS).rsplit(", ", 1))

_REGISTRY = ReaderRegistry(*((entry.extensions.split(), entry) for entry in SCAN_FORMATS))
_OTHER_IMAGES = "gif bmp heic heif avif jxl djvu djv psd pbm pgm ppm pnm pcx tga sid dng cr2 nef"
_UNSUPPORTED = tuple({f".{name}" for name in _OTHER_IMAGES.split()} - set(_REGISTRY.extensions))
_IMAGE_EXTENSIONS = _REGISTRY.extensions + _UNSUPPORTED


def is_scan(path: str) -> bool:
    """True also for unsupported image formats, so that each such file gets a row and a reason."""
    return path.lower().endswith(_IMAGE_EXTENSIONS)


def is_unsupported_image(path: str) -> bool:
    return path.lower().endswith(_UNSUPPORTED)


def get_decode_cost(path: str) -> int:
    scan_format = _REGISTRY.find_reader(path)
    return scan_format.decode_cost if scan_format else sys.maxsize


def find_decoder(data: bytes) -> Decoder | None:
    for scan_format in SCAN_FORMATS:
        if re.match(scan_format.signature, data, re.DOTALL):
            return cast(Decoder, resolve_name(f"{__package__}.scans.{scan_format.decoder}"))
    return None
