import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image

import backnumber
from backnumber.layout.readers.scan_formats import SCAN_FORMATS, find_decoder, get_decode_cost
from backnumber.layout.readers.thumbnails import build_thumbnail
from layout.readers.scan_files import build_page, encode_with_pillow

GIF_ENTRY = '    ScanFormat("GIF", ".gif", 2, rb"GIF8[79]a", "gif:decode_gif"),\n'
GIF_MODULE = """
from io import BytesIO
import numpy as np
from PIL import Image

def decode_gif(data, long_side):
    return np.asarray(Image.open(BytesIO(data)).convert("RGB"))
"""
READ_GIF = """
from pathlib import Path
from backnumber.layout.readers.catalogue import NamingOptions
from backnumber.layout.readers.source_listing import list_source
from backnumber.layout.readers.thumbnails import build_thumbnail
from backnumber.layout.schemas import METS

listing = list_source(str(Path("scans").resolve()), NamingOptions(), METS.empty_table(), "", 0)
(row,) = listing.rows.to_pylist()
print(row["date"], repr(row["status"]), build_thumbnail(Path(row["path"]).read_bytes())["status"])
print(build_thumbnail(b"text")["reason"])
"""


def run_python(code, directory=None):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=directory, check=True, stdout=subprocess.PIPE, text=True)


def test_scan_formats_with_new_module_and_entry_catalogues_and_decodes_it(tmp_path):
    package = shutil.copytree(Path(backnumber.__file__).parent, tmp_path / "backnumber")
    (package / "layout/readers/scans/gif.py").write_text(GIF_MODULE)
    registry = package / "layout/readers/scan_formats.py"
    start = "SCAN_FORMATS = (\n"
    registry.write_text(registry.read_text().replace(start, start + GIF_ENTRY))
    (tmp_path / "scans").mkdir()
    build_page().save(tmp_path / "scans/1921-03-04.gif")

    result, reason = run_python(READ_GIF, tmp_path).stdout.splitlines()
    assert result == "1921-03-04 '' used"
    assert reason.startswith("the content is not GIF, JPEG, ")


def test_scan_formats_on_import_loads_no_decoder():
    code = "import sys, backnumber.layout.readers.catalogue; print(*sys.modules)"
    assert {"cv2", "pyvips", "pypdfium2", "simplejpeg"}.isdisjoint(run_python(code).stdout.split())


@pytest.mark.parametrize("entry", SCAN_FORMATS, ids=lambda entry: entry.name)
def test_find_decoder_with_registered_content_returns_its_decoder(entry):
    data = encode_with_pillow(
        build_page(), Image.registered_extensions()[entry.extensions.split()[0]]
    )
    assert find_decoder(data).__name__ == entry.decoder.partition(":")[2]


@pytest.mark.parametrize(("offset", "is_pdf"), [(0, True), (1019, True), (1020, False)])
def test_find_decoder_with_pdf_signature_searches_first_kilobyte(offset, is_pdf):
    assert bool(find_decoder(b"\n" * offset + b"%PDF-1.5")) == is_pdf


def test_find_decoder_with_pdf_signature_in_jpeg_comment_returns_jpeg_decoder():
    assert (
        find_decoder(encode_with_pillow(build_page(), "JPEG", comment="%PDF-1.5")).__name__
        == "decode_jpeg"
    )


def test_build_thumbnail_with_unregistered_content_lists_formats():
    reason = build_thumbnail(encode_with_pillow(build_page(), "BMP"))["reason"]
    assert reason.startswith("the content is not JPEG, JPEG 2000, TIFF, PNG, WebP or PDF; ")


def test_get_decode_cost_with_unregistered_extension_sorts_last():
    paths = ["a.JPG", "a.jp2", "a.png", "a.pdf", "a.tiff", "a.gif"]
    assert all(first < second for first, second in pairwise(map(get_decode_cost, paths)))
