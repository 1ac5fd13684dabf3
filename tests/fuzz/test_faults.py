"""What fuzzing found: each input once crashed its reader, or took it far too long."""

import struct
import time
from contextlib import suppress

import pytest

from backnumber.errors import InputError
from backnumber.formats.images.pixels import UnreadableImageError
from fuzz import seeds
from fuzz.targets import TARGETS
from layout.readers import scan_files


def read(name, data):
    return TARGETS[name].read(data.encode() if isinstance(data, str) else data)


def overlapping_directories(count):
    entry = struct.pack("<HHHII", 1, 273, 3, 8 * count, 8)
    chain = (entry + struct.pack("<I", 8 + 18 * (n % count)) for n in range(1, count + 1))
    return b"II*\0\x08\0\0\0" + b"".join(chain)


def overlapping_tile_parts(count):
    header, mark, rest = seeds.CODESTREAMS[1].partition(b"\xff\x90")
    return header + (mark + struct.pack(">HHIHHH", 10, 0, 16, 0, 0xFF64, 2)) * count + mark + rest


CUE = "00:00:01,000 --> 00:00:02,000\n"
COSTLY = {
    "months in a cell": ("dates", "4 March " * 7000),
    "seasons in a cell": ("dates", "1" + " Spring" * 10_000),
    "digits in a listed path": ("listing", f"path,date\n{'1' * 60_000}x.jpg,1921"),
    "spaces in a caption": ("captions", f"{CUE}a{' ' * 60_000}b"),
    "blank lines in a caption": ("captions", CUE + "a" + "\n" * 60_000 + "b"),
    "arrows in a last line": ("captions", "WEBVTT\n\n" + "-->" * 30_000),
    "letters in a class": ("page", seeds.PAGE.replace("reference", "re" * 30_000)),
    "wrappers": ("sources.html", seeds.PAGE.replace("<fig", "<time> " * 4000 + "<fig", 1)),
    "overlapping directories": ("tiff", overlapping_directories(3000)),
    "overlapping tile parts": ("codestream", overlapping_tile_parts(3000)),
}


@pytest.mark.parametrize("case", COSTLY)
def test_reader_pathological_input_takes_linear_time(case):
    name, data = COSTLY[case]
    read(name, TARGETS[name].seeds[0])
    start = time.process_time()
    with suppress(*TARGETS[name].errors):
        read(name, data)
    assert time.process_time() - start < 1


def test_read_issue_empty_words_give_no_text():
    page = '<alto><Page><TextBlock><TextLine><String CONTENT=""/></TextLine></TextBlock></Page>'
    ((_, skipped),) = read("alto", f"{page}</alto>")
    assert skipped.reason == "the page has no text"


def test_read_settings_empty_location_is_not_config_directory():
    with pytest.raises(InputError, match=r"out: .* at least 1"):
        read("config", seeds.CONFIG.replace('"out"', '""'))


@pytest.mark.parametrize(
    ("sound", "broken"), [(b"840]", b"9" * 50 + b".0]"), (b"/DCTDecode", b"/DC\xa4Decode")]
)
def test_decode_first_page_pdf_with_invalid_size_or_name_is_rejected(sound, broken):
    with pytest.raises(UnreadableImageError, match="PDF"):
        read("pdf", seeds.PDFS[0].replace(sound, broken))


@pytest.mark.parametrize("setting", ["12 Tf 50 {}", "{} Tf 50 700"])
def test_read_sources_pdf_text_with_invalid_geometry_is_read(setting):
    content = f"BT /F {setting.format('9' * 50 + '.0')} Td (The river rose.) Tj ET"
    (source,) = read("sources.pdf", scan_files.build_pdf(content=content))
    assert source.text == "The river rose."
