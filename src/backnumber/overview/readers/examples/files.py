"""Decompresses and decodes a file of examples, and converts its errors to rejections."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import BinaryIO, cast
from urllib.parse import unquote

from backnumber.errors import InputError
from backnumber.formats.decoding import decode_text
from backnumber.formats.rejections import RejectedRecord
from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.examples.json_lines import parse_json_examples
from backnumber.overview.readers.examples.outline import SkippedPage, clean_text
from backnumber.overview.readers.examples.wiki_export import parse_wiki_export
from backnumber.overview.readers.records import Example

COMPRESSION_EXTENSIONS = (".gz", ".bz2", ".xz")

# Takes a default title and the decompressed stream. May raise InputError or SkippedPage.
type ExampleReader = Callable[[str, BinaryIO], Iterable[Example | RejectedRecord]]

# The parts of a dump are named like "pages-articles1.xml-p1p41242.bz2".
_NAME = re.compile(r"(.*?)(\.[a-z\d]+)?(?:(?<=\.xml)-p\d[\w-]*)?(?:\.(?:gz|bz2|xz))?", re.I | re.S)


def split_file_name(path: str) -> tuple[str, str]:
    """Return the stem and the format's extension, without the compression's."""
    match = _NAME.fullmatch(PurePosixPath(path).name)
    return (match[1], match[2] or "") if match else ("", "")


def read_json_file(title: str, stream: BinaryIO) -> Iterable[Example | RejectedRecord]:
    return parse_json_examples(_read_text(stream, limits.MAX_JSON_BYTES))


def read_wiki_export(title: str, stream: BinaryIO) -> Iterable[Example | RejectedRecord]:
    return parse_wiki_export(stream)


def read_text_file(
    parse: Callable[[str, str], Example], title: str, stream: BinaryIO
) -> list[Example]:
    """Read a file that is one example. `parse` takes the default title and the decoded text."""
    return [parse(title, _read_text(stream, limits.MAX_PAGE_BYTES))]


def read_example_file(
    reader: ExampleReader, stem: str, stream: BinaryIO
) -> Iterator[Example | RejectedRecord]:
    try:
        yield from reader(unquote(stem).replace("_", " "), _decompress(stream))
    except SkippedPage as skipped:
        yield skipped.build_rejection()
    except InputError as error:
        yield RejectedRecord(clean_text(str(error)))
    except UnicodeError:
        yield RejectedRecord("it is not text in a known encoding; save it as UTF-8")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        yield RejectedRecord(f"it is damaged or cut short ({str(error)[:120]}); copy it again")


def _decompress(stream: BinaryIO) -> BinaryIO:
    """Detect by magic number, since a browser may decompress a download and keep its name."""
    stream.seek(0)
    magic = stream.read(6)
    stream.seek(0)
    if magic.startswith(b"\x1f\x8b"):
        return cast(BinaryIO, gzip.open(stream))
    if re.match(rb"BZh[1-9][1\x17]", magic):
        return cast(BinaryIO, bz2.open(stream))
    return cast(BinaryIO, lzma.open(stream)) if magic == b"\xfd7zXZ\0" else stream


def _read_text(stream: BinaryIO, max_bytes: int) -> str:
    data = io.BytesIO()
    while chunk := stream.read(1 << 20):
        data.write(chunk)
        if data.tell() > max_bytes:
            raise InputError(
                f"it holds more than {max_bytes >> 20} MiB; split it into smaller files"
            )
    if not (text := decode_text(data.getvalue()) if data.tell() else "").strip():
        raise InputError("it is empty; save or copy it again")
    return text
