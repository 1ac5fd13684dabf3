"""A corrupt file must give a row, since any other exception stops the whole run."""

import os

import pytest
from PIL import ExifTags, Image

from backnumber.align.readers.video.stills import decode_frame_samples
from backnumber.errors import InputError
from backnumber.layout.readers.thumbnails import build_thumbnail
from fuzz import seeds
from fuzz.mutation import mutate_bytes
from fuzz.targets import TARGETS
from layout.readers import scan_files

MUTATION_COUNT = int(os.environ.get("BACKNUMBER_MUTATIONS", "100"))
GREY = scan_files.build_page(96, 128)
COLOUR = scan_files.tint_image(GREY)
EXIF = Image.Exif()
EXIF.update({ExifTags.Base.Orientation: 6, ExifTags.Base.XResolution: 300, 296: 2, 271: "Scanner"})
SCANS = {
    "jpeg": scan_files.encode_with_pillow(GREY, "JPEG", exif=EXIF),
    "jpeg dpi": scan_files.encode_with_pillow(
        GREY, "JPEG", exif=EXIF, dpi=(300, 300), icc_profile=bytes(40)
    ),
    "jpeg progressive": scan_files.encode_with_pillow(COLOUR, "JPEG", progressive=True),
    "jpeg cmyk": scan_files.encode_with_pillow(COLOUR.convert("CMYK"), "JPEG"),
    "jp2": scan_files.encode_with_pillow(COLOUR, "JPEG2000", tile_size=(64, 64)),
    "jp2 alpha": scan_files.encode_with_pillow(COLOUR.convert("RGBA"), "JPEG2000"),
    "j2k": scan_files.encode_with_pillow(GREY, "JPEG2000", no_jp2=True),
    "png": scan_files.encode_with_pillow(COLOUR.convert("P"), "PNG", exif=EXIF),
    "webp": scan_files.encode_with_pillow(COLOUR, "WEBP", exif=EXIF),
    "tiff": scan_files.encode_with_pillow(COLOUR, "TIFF", compression="tiff_lzw", exif=EXIF),
    "tiff float": scan_files.encode_with_pillow(GREY.convert("F"), "TIFF"),
    "tiff group 4": seeds.TIFFS[0],
    "bigtiff": seeds.TIFFS[1],
    **{
        f"pdf {codec}": scan_files.build_pdf(scan_files.build_pdf_image(GREY, codec))
        for codec in ("DCTDecode", "JPXDecode", "CCITTFaxDecode", "FlateDecode")
    },
    "pdf text": seeds.TEXT_PDF,
}


@pytest.mark.parametrize("name", SCANS)
def test_thumbnail_of_mutated_scan_returns_status(name):
    statuses = {
        build_thumbnail(mutate_bytes(SCANS[name], seed))["status"] for seed in range(MUTATION_COUNT)
    }
    assert "unreadable" in statuses
    assert statuses <= {"used", "skipped", "unreadable"}


@pytest.mark.parametrize("name", ["jpeg", "jpeg dpi", "png"])
def test_frame_samples_of_mutated_frame_raises_only_input_error(name):
    reasons = set()
    for seed in range(MUTATION_COUNT):
        try:
            list(decode_frame_samples([("a.png", mutate_bytes(SCANS[name], seed))]))
        except InputError as error:
            reasons.add(str(error))
    assert len(reasons) == 1


def test_thumbnail_with_mutated_exif_returns_used():
    for seed in range(MUTATION_COUNT):
        exif = b"Exif\0\0" + mutate_bytes(EXIF.tobytes()[6:], seed)
        assert (
            build_thumbnail(scan_files.encode_with_pillow(GREY, "JPEG", exif=exif, dpi=(9, 9)))[
                "status"
            ]
            == "used"
        )


@pytest.mark.parametrize(
    "name", ["sources.pdf", "captions", "stories.xlsx", "stories.ods", "sheet.xlsx", "sheet.ods"]
)
def test_reader_of_mutated_file_yields_rejection(name):
    target = TARGETS[name]
    results = [
        record
        for data in target.seeds
        for seed in range(MUTATION_COUNT)
        for record in target.read(mutate_bytes(data, seed))
    ]
    assert any(getattr(record, "reason", "") for record in results)
