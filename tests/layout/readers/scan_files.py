"""Small scans in every format, made in memory."""

import zlib
from io import BytesIO

import cv2
import numpy as np
import pyvips
from PIL import Image


def build_page(width=600, height=840):
    """Black, white and textured areas, arranged so that all eight orientations differ."""
    pixels = np.full((height, width), 255, np.uint8)
    pixels[height // 20 : height // 5, width // 10 : width // 2] = 0
    texture = pixels[height // 3 :, width // 3 :]
    texture[:] = 255 * (np.random.default_rng(0).random(texture.shape) < 0.6)
    return Image.fromarray(pixels)


def tint_image(image):
    return Image.merge(
        "RGB", (image, image.point(lambda value: value // 2 + 60), image.point([40] * 256))
    )


def encode_with_pillow(image, image_format, **options):
    file = BytesIO()
    image.copy().save(file, image_format, **options)
    return file.getvalue()


def convert_to_16_bit(image, white):
    return (np.asarray(image) * (white / 255)).round().astype(np.uint16)


def encode_with_opencv(samples, suffix):
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == ".jp2" else []
    samples = samples[..., [2, 1, 0, 3][: samples.shape[2]]] if samples.ndim == 3 else samples
    return cv2.imencode(suffix, samples, lossless)[1].tobytes()


def encode_with_vips(image, **options):
    return pyvips.Image.new_from_array(np.asarray(image)).tiffsave_buffer(**options)


def encode_group4(image):
    """A raw Group 4 stream in which the dark pixels of `image` are coded as black."""
    inverse = image.point(lambda value: 255 - value).convert("1")
    data = encode_with_pillow(inverse, "TIFF", compression="group4", tiffinfo={278: image.height})
    tags = Image.open(BytesIO(data)).tag_v2
    return data[tags[273][0] :][: tags[279][0]]


def build_pdf_stream(entries, body):
    return b"<<%b/Length %d>>\nstream\n%b\nendstream" % (entries.encode(), len(body), body)


def build_pdf_image(image, codec="DCTDecode", extra="", kept_fraction=1.0):
    space = "/ColorSpace/DeviceRGB" if image.mode == "RGB" else "/ColorSpace/DeviceGray"
    bits = 1 if codec == "CCITTFaxDecode" else 8
    body = {
        "DCTDecode": lambda: encode_with_pillow(image, "JPEG", quality=90),
        "JPXDecode": lambda: encode_with_pillow(image, "JPEG2000"),
        "FlateDecode": lambda: zlib.compress(image.tobytes()),
        "CCITTFaxDecode": lambda: encode_group4(image),
    }[codec]()
    entries = f"/Subtype/Image/Width {image.width}/Height {image.height}/Filter/{codec}"
    colours = "" if "ImageMask" in extra else f"{space}/BitsPerComponent {bits}"
    return build_pdf_stream(entries + colours + extra, body[: round(len(body) * kept_fraction)])


FILL = "q 600 0 0 840 0 0 cm /I5 Do Q "


def build_pdf(*images, content=FILL, extra="", trailer=""):
    """One page of 600 × 840 points. Its images are objects 5, 6... and are named /I5, /I6..."""
    names = "".join(f"/I{number} {number} 0 R" for number in range(5, 5 + len(images)))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 840]/Contents 4 0 R{extra}"
        f"/Resources<</XObject<<{names}>>{font}/ExtGState<</Faint<</ca 0.4>>>>>>>>".encode(),
        build_pdf_stream("", content.encode()),
        *images,
    ]
    data, xref = b"%PDF-1.5\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        xref += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    xref += f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\n"
    return data + f"{xref}startxref\n{len(data)}\n%%EOF\n".encode()
