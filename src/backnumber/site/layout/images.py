"""Images derived from mean pages."""

import base64
from collections.abc import Mapping

import cv2
import numpy as np

from backnumber.formats.images.encoding import decode_pixels, encode_png
from backnumber.site.rendering import render_template


def render_change_map(before: bytes, after: bytes) -> bytes:
    """Return a PNG that is dark orange where `after` has more ink, and light blue where less."""
    difference = decode_pixels(before).astype(np.float32) - decode_pixels(after)
    gain = cv2.GaussianBlur(difference, (0, 0), 1.2)
    gain = (gain / max(float(np.quantile(np.abs(gain), 0.995)), 40)).clip(-1, 1)[..., None]
    # Grey 175 is no change, so lightness alone encodes the sign.
    colour = np.where(gain > 0, (110, 30, 0), (225, 245, 255))
    return encode_png(np.rint(175 + np.abs(gain) * (colour - 175)).astype(np.uint8))


def render_plate(images: Mapping[str, bytes], aspect: float) -> bytes:
    """Return one SVG with a grid of `images`, which maps captions to PNGs."""
    encoded = {caption: base64.b64encode(data).decode() for caption, data in images.items()}
    return render_template("plate.svg", images=encoded, height=round(240 / aspect))
