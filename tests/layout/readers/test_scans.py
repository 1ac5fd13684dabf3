import struct
import subprocess
import sys
import zlib
from functools import cache
from io import BytesIO
from random import Random

import numpy as np
import pypdfium2
import pytest
import pyvips
import simplejpeg
from PIL import Image, ImageOps

from backnumber.formats.images.pixels import UnreadableImageError
from backnumber.layout.readers.scans import decode_first_page
from backnumber.layout.readers.scans import pdf as pdf_module
from backnumber.layout.readers.scans.tiff_structure import wrap_group4_in_tiff
from layout.readers.scan_files import (
    FILL,
    build_page,
    build_pdf,
    build_pdf_image,
    convert_to_16_bit,
    encode_with_opencv,
    encode_with_pillow,
    encode_with_vips,
    tint_image,
)

pytestmark = pytest.mark.filterwarnings("error")

GREY = build_page()
COLOUR = tint_image(GREY)
NEGATIVE = ImageOps.invert(GREY)
BLACK = Image.new("L", GREY.size)
TRANSPARENT = Image.merge("LA", (BLACK, NEGATIVE))
FAX = "/DecodeParms<</K -1/Columns 600>>"

GREY_FILES = {
    "jpeg": lambda: encode_with_pillow(GREY, "JPEG"),
    "jpeg progressive": lambda: encode_with_pillow(GREY, "JPEG", progressive=True),
    "jpeg with restarts": lambda: encode_with_pillow(GREY, "JPEG", restart_marker_rows=2),
    "jpeg grey stored as colour": lambda: encode_with_pillow(GREY.convert("RGB"), "JPEG"),
    "jp2": lambda: encode_with_pillow(GREY, "JPEG2000"),
    "jp2 codestream": lambda: encode_with_pillow(GREY, "JPEG2000", no_jp2=True),
    "jp2 tiled": lambda: encode_with_pillow(
        GREY, "JPEG2000", tile_size=(256, 256), progression="RLCP"
    ),
    "jp2 odd tiles": lambda: encode_with_pillow(
        GREY, "JPEG2000", tile_size=(150, 150), progression="RPCL"
    ),
    "jp2 offset": lambda: encode_with_pillow(GREY, "JPEG2000", tile_size=(256, 256), offset=(5, 9)),
    "jp2 no levels": lambda: encode_with_pillow(GREY, "JPEG2000", num_resolutions=1),
    "jp2 16 bit": lambda: encode_with_opencv(convert_to_16_bit(GREY, 65535), ".jp2"),
    "jp2 12 bit in 16": lambda: encode_with_opencv(convert_to_16_bit(GREY, 4095), ".jp2"),
    "jp2 alpha": lambda: encode_with_pillow(TRANSPARENT, "JPEG2000"),
    "tiff": lambda: encode_with_pillow(GREY, "TIFF"),
    "tiff group 4 black is 0": lambda: encode_with_pillow(
        GREY.convert("1"), "TIFF", compression="group4"
    ),
    "tiff group 4 white is 0": lambda: encode_with_vips(
        GREY, compression="ccittfax4", bitdepth=1, miniswhite=True
    ),
    "tiff 4 bit": lambda: encode_with_vips(
        GREY, bitdepth=4, compression="deflate", predictor="none"
    ),
    "tiff 16 bit": lambda: encode_with_opencv(convert_to_16_bit(GREY, 65535), ".tif"),
    "tiff 12 bit in 16": lambda: encode_with_opencv(convert_to_16_bit(GREY, 4095), ".tif"),
    "tiff big-endian": lambda: encode_with_pillow(
        Image.fromarray(convert_to_16_bit(GREY, 65535).astype(">u2")), "TIFF"
    ),
    "tiff float": lambda: encode_with_pillow(
        Image.fromarray(np.asarray(GREY, np.float32) / 255), "TIFF"
    ),
    "tiff tiled big": lambda: encode_with_vips(GREY, tile=True, bigtiff=True, compression="lzw"),
    "tiff private tag": lambda: encode_with_pillow(GREY, "TIFF", tiffinfo={65000: "reel 7"}),
    "tiff unit 0": lambda: encode_with_pillow(GREY, "TIFF", tiffinfo={296: 0}),
    "tiff two pages": lambda: encode_with_pillow(
        GREY, "TIFF", save_all=True, append_images=[BLACK.copy()]
    ),
    "png": lambda: encode_with_pillow(GREY, "PNG"),
    "png 1 bit": lambda: encode_with_pillow(GREY.convert("1"), "PNG"),
    "png 16 bit": lambda: encode_with_opencv(convert_to_16_bit(GREY, 65535), ".png"),
    "png alpha": lambda: encode_with_pillow(TRANSPARENT, "PNG"),
    "png 16 bit alpha": lambda: encode_with_opencv(
        convert_to_16_bit(TRANSPARENT.convert("RGBA"), 65535), ".png"
    ),
    "png clear palette entry": lambda: encode_with_pillow(GREY.quantize(2), "PNG", transparency=0),
    "webp alpha": lambda: encode_with_pillow(TRANSPARENT.convert("RGBA"), "WEBP", lossless=True),
    "pdf jpeg": lambda: build_pdf(build_pdf_image(GREY)),
    "pdf jp2": lambda: build_pdf(build_pdf_image(GREY, "JPXDecode")),
    "pdf group 4": lambda: build_pdf(build_pdf_image(GREY, "CCITTFaxDecode", FAX)),
    "pdf deflated": lambda: build_pdf(build_pdf_image(GREY, "FlateDecode")),
    "pdf two pages": lambda: encode_with_pillow(
        GREY, "PDF", save_all=True, append_images=[BLACK.copy()]
    ),
}
COLOUR_FILES = {
    "jpeg colour": lambda: encode_with_pillow(COLOUR, "JPEG"),
    "jpeg cmyk": lambda: encode_with_pillow(COLOUR.convert("CMYK"), "JPEG"),
    "jp2 colour": lambda: encode_with_pillow(COLOUR, "JPEG2000", progression="RPCL", mct=1),
    "jp2 16 bit colour": lambda: encode_with_opencv(convert_to_16_bit(COLOUR, 65535), ".jp2"),
    "tiff colour jpeg": lambda: encode_with_pillow(COLOUR, "TIFF", compression="jpeg"),
    "tiff 16 bit colour": lambda: encode_with_opencv(convert_to_16_bit(COLOUR, 65535), ".tif"),
    "tiff palette": lambda: encode_with_pillow(COLOUR.quantize(4), "TIFF"),
    "png palette": lambda: encode_with_pillow(COLOUR.quantize(4), "PNG"),
    "webp": lambda: encode_with_pillow(COLOUR, "WEBP"),
    "pdf colour": lambda: build_pdf(build_pdf_image(COLOUR)),
}
FILES = GREY_FILES | COLOUR_FILES


@cache
def get_file(name):
    return FILES[name]()


def compute_difference(actual, expected):
    """The mean absolute difference, on a grid coarse enough to tolerate subpixel shifts."""
    coarse = [
        np.asarray(image.resize((10, 14), Image.Resampling.BOX), float)
        for image in (actual, expected)
    ]
    return np.abs(coarse[0] - coarse[1]).mean()


@pytest.fixture(autouse=True)
def _assert_no_output(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", FILES)
def test_decode_first_page_with_any_encoding_returns_page(name):
    expected = GREY if name in GREY_FILES else COLOUR
    actual = decode_first_page(get_file(name), 100)
    assert actual.mode == expected.mode
    assert 85 <= actual.height <= 100
    assert actual.width == pytest.approx(actual.height * 600 / 840, abs=1)
    assert compute_difference(actual, expected) < 5


@pytest.mark.parametrize("name", FILES)
def test_decode_first_page_with_small_scan_keeps_size(name):
    assert decode_first_page(get_file(name), 2000).size == GREY.size


@pytest.mark.parametrize("image_format", ["JPEG", "JPEG2000", "TIFF", "PNG", "WEBP", "PDF"])
def test_decode_first_page_with_any_size_fits_long_side(image_format):
    random = Random(image_format)
    for _ in range(25):
        size = [random.choice((1, 7, random.randint(30, 900))) for _ in range(2)]
        long_side = random.randint(1, 200)
        actual = decode_first_page(
            encode_with_pillow(Image.new("L", size, 90), image_format), long_side
        )
        assert min(0.85 * long_side, max(size)) <= max(actual.size) <= min(long_side, max(size))
        assert np.abs(np.asarray(actual, float) - 90).max() <= 2


@pytest.mark.parametrize("image_format", ["TIFF", "PNG", "PDF"])
def test_decode_first_page_with_fine_bitonal_lines_averages_to_grey(image_format):
    lines = Image.fromarray(np.tile([True, True, True, False], (2000, 400)))
    actual = np.asarray(decode_first_page(encode_with_pillow(lines, image_format), 100), float)
    assert np.abs(actual - 191).max() < 8


@pytest.mark.parametrize("image_format", ["JPEG", "TIFF", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(10))
def test_decode_first_page_with_exif_orientation_applies_it(image_format, orientation):
    stored = GREY.copy()
    exif = stored.getexif()
    exif[274] = orientation
    data = encode_with_pillow(GREY, image_format, exif=exif.tobytes())
    actual = decode_first_page(data, 100)
    assert compute_difference(actual.convert("L"), ImageOps.exif_transpose(stored)) < 5
    assert (actual.width > actual.height) == (5 <= orientation <= 8)


def test_decode_first_page_with_corrupt_exif_returns_page():
    for exif in b"Exif\0\0nonsense", b"Exif\0\0II*\0\x08\0\0\0\x09\0\x12", b"Exif\0\0II*\0":
        assert (
            compute_difference(
                decode_first_page(encode_with_pillow(GREY, "JPEG", exif=exif), 100), GREY
            )
            < 5
        )


def test_decode_first_page_with_padded_jpeg_returns_page():
    data = get_file("jpeg")
    for padded in data[:-2] + bytes(12) + data[-2:], data + bytes(5000):
        assert compute_difference(decode_first_page(padded, 100), GREY) < 5


def test_decode_first_page_with_tiff_thumbnail_skips_it():
    full = GREY.copy()
    full.encoderinfo = {"tiffinfo": {254: 0}}
    thumbnail = BLACK.resize((60, 84))
    data = encode_with_pillow(
        thumbnail, "TIFF", tiffinfo={254: 1}, save_all=True, append_images=[full]
    )
    assert compute_difference(decode_first_page(data, 100), GREY) < 5


@pytest.mark.parametrize("progression", ["LRCP", "RLCP", "RPCL", "PCRL", "CPRL"])
@pytest.mark.parametrize("rates", [[4], [400, 4], [4 * 1.2**n for n in range(24, -1, -1)]])
def test_decode_first_page_with_any_jpeg2000_progression_returns_page(progression, rates):
    data = encode_with_pillow(
        GREY, "JPEG2000", progression=progression, quality_layers=rates, tile_size=(512, 512)
    )
    assert compute_difference(decode_first_page(data, 100), GREY) < 5


@pytest.mark.parametrize("name", FILES)
def test_decode_first_page_with_truncated_file_raises(name):
    data = get_file(name)
    for length in (5, 20, 150, *(len(data) * n // 10 for n in (1, 5, 9)), len(data) - 40):
        with pytest.raises(UnreadableImageError, match="; "):
            decode_first_page(data[:length], 40)


@pytest.mark.parametrize("name", [name for name in FILES if name[:4] not in ("tiff", "webp")])
def test_decode_first_page_with_zeroed_end_marker_raises(name):
    data = get_file(name)
    with pytest.raises(UnreadableImageError):
        decode_first_page(data[: len(data) // 2].ljust(len(data), b"\0"), 40)


@pytest.mark.parametrize(
    "name",
    [
        *("jpeg", "jpeg progressive", "jpeg with restarts", "jpeg cmyk", "jp2", "jp2 tiled"),
        *("png", "tiff group 4 white is 0", "webp", "pdf jpeg", "pdf jp2", "pdf deflated"),
    ],
)
def test_decode_first_page_with_missing_middle_raises(name):
    data = get_file(name)
    with pytest.raises(UnreadableImageError):
        decode_first_page(data[: len(data) // 3] + data[len(data) * 2 // 3 :], 40)


@pytest.mark.parametrize("name", ["tiff group 4 black is 0", "tiff 4 bit", "png", "pdf group 4"])
def test_decode_first_page_with_overwritten_pixels_raises(name):
    data = bytearray(get_file(name))
    data[len(data) // 2 : len(data) // 2 + 200] = bytes(200)
    with pytest.raises(UnreadableImageError):
        decode_first_page(bytes(data), 40)


@pytest.mark.parametrize("name", FILES)
def test_decode_first_page_with_random_corruption_is_deterministic(name):
    def try_decode(data):
        try:
            return decode_first_page(data, 40).tobytes()
        except UnreadableImageError as error:
            return str(error)

    random = Random(name)
    for _ in range(6):
        data = bytearray(get_file(name))
        for _ in range(3):
            data[random.randrange(-200, 200)] = random.randrange(256)
        assert try_decode(bytes(data)) == try_decode(bytes(data))


@pytest.mark.parametrize("data", [b"", b"<html>Not found</html>", encode_with_pillow(GREY, "BMP")])
def test_decode_first_page_with_unknown_content_raises(data):
    with pytest.raises(UnreadableImageError, match=r"empty|not JPEG"):
        decode_first_page(data, 100)


def build_oversized_file(image_format):
    if image_format == "tiff":
        return wrap_group4_in_tiff(b"\xff" * 100, 60000, 60000, inverted=False)
    if image_format == "pdf":
        return get_file("pdf deflated").replace(
            b"Width 600/Height 840", b"Width 60000/Height 60000"
        )
    data = bytearray(get_file(image_format))
    if image_format == "jpeg":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 60000, 60000)
    elif image_format == "jp2":
        struct.pack_into(">II", data, data.index(b"\xff\x51") + 6, 60000, 60000)
    else:
        struct.pack_into(">II", data, 16, 60000, 60000)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize("image_format", ["jpeg", "jp2", "png", "tiff", "pdf"])
def test_decode_first_page_above_pixel_limit_raises(image_format):
    with pytest.raises(UnreadableImageError, match=r"60000 × 60000 .* 600 megapixels"):
        decode_first_page(build_oversized_file(image_format), 100)


@pytest.mark.parametrize("suffix", [".jpg", ".tif[compression=ccittfax4,bitdepth=1]"])
def test_decode_first_page_with_192_megapixels_returns_page(suffix):
    data = pyvips.Image.black(12000, 16000).invert().write_to_buffer(suffix)
    actual = decode_first_page(data, 448)
    assert (actual.size, actual.getextrema()) == (pytest.approx((336, 448), abs=4), (255, 255))


@pytest.mark.parametrize("image_format", ["JPEG", "JPEG2000", "PDF"])
def test_decode_first_page_above_pillow_limit_decodes_and_restores_limit(image_format, monkeypatch):
    buffer = BytesIO()
    Image.linear_gradient("L").save(buffer, image_format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert decode_first_page(buffer.getvalue(), 256).size == (256, 256)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_decoders_on_import_preserve_pillow_settings():
    code = (
        "from PIL import Image, ImageFile\n"
        "before = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES\n"
        "from backnumber.layout.readers.scans import jpeg, jpeg2000, pdf, rasters\n"
        "assert before == (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("error", [MemoryError(), ValueError("Insufficient memory (case 4)")])
def test_decode_first_page_out_of_memory_raises_memory_error(monkeypatch, error):
    def raise_error(*args, **kwargs):
        raise error

    monkeypatch.setattr(simplejpeg, "decode_jpeg", raise_error)
    with pytest.raises(MemoryError):
        decode_first_page(get_file("jpeg"), 100)


TEXT = "BT /F 300 Tf {} Tr 20 400 Td (MW) Tj ET "
SCAN = build_pdf_image(GREY)
STENCIL = build_pdf_image(GREY, "CCITTFaxDecode", FAX + "/ImageMask true")
PLAIN_PDFS = {
    "scan": build_pdf(SCAN),
    "invisible text above": build_pdf(SCAN, content=FILL + TEXT.format(3)),
    "text beneath": build_pdf(SCAN, content=TEXT.format(0) + FILL),
    "turned 90": build_pdf(SCAN, extra="/Rotate 90"),
    "turned 180": build_pdf(SCAN, extra="/Rotate 180"),
    "turned 270": build_pdf(SCAN, extra="/Rotate -90"),
    "jp2": get_file("pdf jp2"),
    "group 4": get_file("pdf group 4"),
    "group 4 inverted": build_pdf(
        build_pdf_image(GREY, "CCITTFaxDecode", "/DecodeParms<</BlackIs1 true/K -1/Columns 600>>")
    ),
}
COMPOSED_PDFS = {
    "born digital": build_pdf(content=TEXT.format(0)),
    "text above": build_pdf(SCAN, content=FILL + TEXT.format(0)),
    "inverted": build_pdf(build_pdf_image(GREY, extra="/Decode[1 0]")),
    "mirrored": build_pdf(SCAN, content="-600 0 0 840 600 0 cm /I5 Do"),
    "with margins": build_pdf(SCAN, content="300 0 0 420 100 100 cm /I5 Do"),
    "cropped": build_pdf(SCAN, extra="/CropBox[0 300 400 840]"),
    "clipped": build_pdf(SCAN, content="0 0 600 500 re W n " + FILL),
    "faint": build_pdf(SCAN, content="/Faint gs " + FILL),
    "soft mask": build_pdf(build_pdf_image(BLACK, extra="/SMask 6 0 R"), build_pdf_image(NEGATIVE)),
    "layers": build_pdf(
        build_pdf_image(Image.new("L", (150, 210), 200)),
        build_pdf_image(BLACK, "JPXDecode", "/Mask 7 0 R"),
        STENCIL,
        content=FILL + FILL.replace("I5", "I6"),
    ),
    "stencil": build_pdf(STENCIL, content="0.5 g " + FILL),
    "turned": build_pdf(SCAN, content=FILL + TEXT.format(0), extra="/Rotate 90"),
}


def render_reference(data):
    document = pypdfium2.PdfDocument(data)
    return document[0].render(840 / max(document[0].get_size())).to_pil().convert("L")


@pytest.mark.parametrize("name", PLAIN_PDFS)
def test_decode_first_page_with_plain_pdf_scan_skips_rendering(name, monkeypatch):
    monkeypatch.delattr(pdf_module, "render_page")
    assert (
        compute_difference(
            decode_first_page(PLAIN_PDFS[name], 100), render_reference(PLAIN_PDFS[name])
        )
        < 4
    )


@pytest.mark.parametrize("name", COMPOSED_PDFS)
def test_decode_first_page_with_composed_pdf_matches_reference(name):
    actual, expected = (
        decode_first_page(COMPOSED_PDFS[name], 200),
        render_reference(COMPOSED_PDFS[name]),
    )
    assert actual.width / actual.height == pytest.approx(expected.width / expected.height, abs=0.02)
    assert compute_difference(actual, expected) < 3


@pytest.mark.parametrize("content", [FILL, FILL + TEXT.format(0)], ids=["alone", "under text"])
@pytest.mark.parametrize("codec", ["DCTDecode", "JPXDecode", "FlateDecode", "CCITTFaxDecode"])
def test_decode_first_page_with_truncated_image_in_pdf_raises(codec, content):
    image = build_pdf_image(
        GREY, codec, FAX if codec == "CCITTFaxDecode" else "", kept_fraction=0.6
    )
    with pytest.raises(UnreadableImageError, match="truncated"):
        decode_first_page(build_pdf(image, content=content), 100)


def test_decode_first_page_with_missing_pdf_image_raises():
    with pytest.raises(UnreadableImageError, match="blank"):
        decode_first_page(build_pdf(content=FILL + TEXT.format(3)), 100)


def test_decode_first_page_with_encrypted_pdf_raises():
    encryption = (
        f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<00><00>]"
    )
    with pytest.raises(UnreadableImageError, match="encrypted"):
        decode_first_page(build_pdf(SCAN, trailer=encryption), 100)


def test_decode_first_page_with_real_scans_matches_full_decode(real_data_directory):
    scans = [
        *real_data_directory.glob("layout/formats/**/*.*"),
        *real_data_directory.glob("layout/evening*/**/*.pdf"),
    ]
    scans = [path for path in scans if path.suffix in (".jp2", ".tif", ".tiff", ".pdf")]
    assert len(scans) > 20
    for path in scans:
        data = path.read_bytes()
        full = render_reference(data) if path.suffix == ".pdf" else Image.open(BytesIO(data))
        if full.mode == "I;16":
            full = Image.fromarray((np.asarray(full) >> 8).astype(np.uint8))
        actual = decode_first_page(data, 448)
        assert 381 <= max(actual.size) <= 448, path
        assert compute_difference(actual, full.convert("L")) < 2.5, path
        with pytest.raises(UnreadableImageError):
            decode_first_page(data[: len(data) * 97 // 100], 448)
