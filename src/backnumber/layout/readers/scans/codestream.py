"""The structure of a JPEG 2000 file (ITU-T T.800, annexes A and I), read without decoding it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from backnumber.formats.images.pixels import build_corrupt_image_error, check_size

_SOC, _SIZ, _COD, _COC, _POC, _PPM = 0xFF4F, 0xFF51, 0xFF52, 0xFF53, 0xFF5F, 0xFF60
_SOT, _SOD, _EOC = 0xFF90, 0xFF93, 0xFFD9
_RESOLUTION_FIRST = (1, 2)  # the progressions RLCP and RPCL


@dataclass(frozen=True)
class Codestream:
    size: tuple[int, int]
    tile_size: tuple[int, int]
    depths: tuple[int, ...]  # bits, for each component
    is_plain: bool  # no offset, subsampling or palette
    levels: int  # reduction levels that every tile and component supports
    layers: int
    progression: int | None  # None if the packets do not follow one simple order
    header_end: int

    def limit_resolutions(self, data: bytes, reduction: int) -> bytes:
        """Return `data` with a POC marker that ends each tile at the last resolution needed.

        Otherwise OpenJPEG parses the packets that it discards, which is a third of its time.
        """
        if not reduction or self.progression not in _RESOLUTION_FIRST:
            return data
        ends = (self.layers, self.levels + 1 - reduction, len(self.depths))
        marker = struct.pack(">HHBBHBBB", _POC, 9, 0, 0, *ends, self.progression)
        view = memoryview(data)
        return b"".join((view[: self.header_end], marker, view[self.header_end :]))


def read_codestream(data: bytes) -> Codestream:
    """Also verifies that every tile is complete, which a reduced decode does not."""
    try:
        return _parse_codestream(data, *_find_codestream(data))
    except (struct.error, ValueError, LookupError, ZeroDivisionError) as error:
        raise build_corrupt_image_error("JPEG 2000") from error


def _find_codestream(data: bytes) -> tuple[int, int, bool]:
    """Return the codestream's start and end, and whether a palette precedes it."""
    offset, has_palette = 0, False
    if struct.unpack_from(">H", data)[0] == _SOC:
        return 0, len(data), False
    while True:
        length, box_type = struct.unpack_from(">I4s", data, offset)
        start = offset + 8
        if length == 1:
            length, start = struct.unpack_from(">Q", data, start)[0], start + 8
        end = offset + length if length else len(data)
        if not start <= end <= len(data):
            raise ValueError("a box runs past the end")
        if box_type == b"jp2c":
            return start, end, has_palette
        has_palette |= box_type == b"pclr"
        offset = start if box_type == b"jp2h" else end


def _parse_codestream(data: bytes, start: int, end: int, has_palette: bool) -> Codestream:
    main = list(_read_segments(data, start + 2, end, until=_SOT))
    header_end = start + 2 + sum(len(body) + 4 for _, body in main)
    siz, cod = dict(main)[_SIZ], dict(main)[_COD]
    right, bottom, left, top, tile_width, tile_height, *origin = struct.unpack_from(">8I", siz, 2)
    check_size(right - left, bottom - top)
    components = list(struct.iter_unpack("3B", siz[36:]))
    tile_count, tile_segments = _walk_tile_parts(data, header_end, end)
    columns, rows = -((origin[0] - right) // tile_width), -((origin[1] - bottom) // tile_height)
    is_empty = right <= left or bottom <= top
    if tile_count != columns * rows or is_empty or not 1 <= len(components) <= 4:
        raise ValueError("the tiles do not cover the image")
    segments = main + tile_segments
    styles = [(code, body) for code, body in segments if code in (_COD, _COC, _POC, _PPM)]
    levels = [body[5 if code == _COD else 2] for code, body in styles if code in (_COD, _COC)]
    subsampled = any(steps != [1, 1] for _, *steps in components)
    return Codestream(
        size=(right - left, bottom - top),
        tile_size=(tile_width, tile_height),
        depths=tuple((depth & 0x7F) + 1 for depth, _, _ in components),
        is_plain=not (left or top or subsampled or has_palette),
        levels=min(levels),
        layers=struct.unpack_from(">H", cod, 2)[0],
        progression=cod[1] if len(styles) == 1 else None,
        header_end=header_end,
    )


def _walk_tile_parts(data: bytes, offset: int, end: int) -> tuple[int, list[tuple[int, bytes]]]:
    """Return the number of tiles, and the marker segments in their headers."""
    tiles, segments = set(), list[tuple[int, bytes]]()
    while (code := struct.unpack_from(">H", data, offset)[0]) == _SOT:
        tile, length = struct.unpack_from(">HI", data, offset + 4)
        tiles.add(tile)
        part_end = offset + length if length else data.rindex(b"\xff\xd9", offset, end)
        if length != 12:  # an empty part
            segments += _read_segments(data, offset + 12, part_end, until=_SOD)
        offset = part_end
    if code != _EOC:
        raise ValueError("the last tile is not followed by the end marker")
    return len(tiles), segments


def _read_segments(data: bytes, offset: int, end: int, until: int) -> Iterator[tuple[int, bytes]]:
    while struct.unpack_from(">H", data, offset)[0] != until:
        code, length = struct.unpack_from(">HH", data, offset)
        if code < 0xFF00 or not 2 <= length <= end - offset - 2:
            raise ValueError("not a marker")
        yield code, data[offset + 4 : offset + 2 + length]
        offset += 2 + length
