"""Image artifacts."""

import base64
import io
import re
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont
from prefect.artifacts import create_image_artifact

from backnumber.formats.images.encoding import encode_jpeg

_WIDTH, _HEIGHT, _GAP, _CAPTION_HEIGHT, _COLUMNS = 240, 340, 12, 28, 4


def show_image(data: bytes, image_format: str, key: str, description: str) -> None:
    """The image is embedded, as the browser may be unable to reach the store."""
    url = f"data:image/{image_format};base64,{base64.b64encode(data).decode()}"
    create_image_artifact(url, key, description)


def escape_markdown(text: str) -> str:
    """The UI renders a description as Markdown. In a code span, not even a URL becomes a link."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"


def build_contact_sheet(pages: Mapping[str, bytes]) -> bytes:
    """Return one JPEG of `pages`, each below its key as a caption."""
    cell_width, cell_height = _WIDTH + _GAP, _CAPTION_HEIGHT + _HEIGHT + _GAP
    row_count = -(-len(pages) // _COLUMNS)
    size = (min(len(pages), _COLUMNS) * cell_width + _GAP, row_count * cell_height)
    sheet = Image.new("L", size, "white")
    for index, (caption, data) in enumerate(pages.items()):
        left, top = _GAP + index % _COLUMNS * cell_width, index // _COLUMNS * cell_height
        ImageDraw.Draw(sheet).text((left, top + 5), caption, "black", ImageFont.load_default(16))
        page = Image.open(io.BytesIO(data)).resize((_WIDTH, _HEIGHT))
        sheet.paste(page, (left, top + _CAPTION_HEIGHT))
    return encode_jpeg(sheet)
