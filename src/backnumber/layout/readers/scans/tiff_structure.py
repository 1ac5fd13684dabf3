"""The directories of a TIFF or BigTIFF file, read and written without decoding pixels."""

import struct

from backnumber.formats.images.pixels import build_corrupt_image_error

_SUBFILE_TYPE, _OLD_SUBFILE_TYPE, _SUBDIRECTORIES = 254, 255, 330
_OFFSETS_AND_LENGTHS = ((273, 279), (324, 325))  # of strips, and of tiles
# Fill order, orientation and resolution unit. Scanners write 0 there, which libtiff calls an error.
_MAX_VALUES = {266: 2, 274: 8, 296: 3}
_TAGS = {_SUBFILE_TYPE, _OLD_SUBFILE_TYPE, _SUBDIRECTORIES, 273, 279, 324, 325, *_MAX_VALUES}
_INTEGER_FORMATS = {3: "H", 4: "I", 13: "I", 16: "Q", 18: "Q"}
_THUMBNAIL_OR_MASK = 0b101

Directory = dict[int, tuple[int, ...]]


def prepare_tiff(data: bytes) -> tuple[bytes, int, int]:
    """Return `data` with invalid tags repaired, and the IFD and SubIFD indices of its first page.

    Raises UnreadableImageError if any page is truncated.
    """
    try:
        directories, repairs = _read_directories(data)
    except (struct.error, OverflowError) as error:
        raise build_corrupt_image_error("TIFF") from error
    for tags in directories:
        for offsets, lengths in _OFFSETS_AND_LENGTHS:
            extents = zip(tags.get(offsets, ()), tags.get(lengths, ()), strict=False)
            if any(offset + length > len(data) for offset, length in extents):
                raise build_corrupt_image_error("TIFF", "truncated")
    if repairs:
        repaired = bytearray(data)
        for offset, value in repairs.items():
            repaired[offset : offset + len(value)] = value
        data = bytes(repaired)
    return data, *_find_first_page(directories)


def _find_first_page(directories: list[Directory]) -> tuple[int, int]:
    for index, tags in enumerate(directories):
        subfile_type = sum(tags.get(_SUBFILE_TYPE, ()))
        if not subfile_type & _THUMBNAIL_OR_MASK and tags.get(_OLD_SUBFILE_TYPE) != (2,):
            return index, -1
        if _SUBDIRECTORIES in tags:  # cameras store the image under its thumbnail
            return index, 0
    return 0, -1


def wrap_group4_in_tiff(stream: bytes, width: int, height: int, inverted: bool) -> bytes:
    tags = {256: width, 257: height, 259: 4, 262: inverted, 273: 8, 278: height, 279: len(stream)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    header = struct.pack("<4sI", b"II*\0", 8 + len(stream))
    return header + stream + struct.pack("<H", len(tags)) + entries + bytes(4)


def _read_directories(data: bytes) -> tuple[list[Directory], dict[int, bytes]]:
    """Return the needed tags, and replacement bytes by offset for out-of-range values."""
    directories, repairs = [], {}
    byte_order = "<" if data.startswith(b"II") else ">"
    pointer, counter, word = ("Q", "Q", 8) if b"+" in data[2:4] else ("I", "H", 4)

    # Overlapping directories and arrays could make parsing quadratic in the file size.
    byte_budget = 4 * len(data)

    def unpack(layout: str, position: int) -> tuple[int, ...]:
        nonlocal byte_budget
        if (byte_budget := byte_budget - struct.calcsize(byte_order + layout)) < 0:
            raise OverflowError
        return struct.unpack_from(byte_order + layout, data, position)

    (position,), visited = unpack(pointer, word), {0}
    while position not in visited:
        visited.add(position)
        first, step = position + struct.calcsize(counter), 4 + 2 * word
        end = first + step * unpack(counter, position)[0]
        (position,) = unpack(pointer, end)
        tags = {}
        for entry in range(first, end, step):
            tag, field_type, count, offset = unpack(f"HH2{pointer}", entry)
            if tag in _TAGS and field_type in _INTEGER_FORMATS:
                layout = f"{count}{_INTEGER_FORMATS[field_type]}"
                value_offset = entry + 4 + word if struct.calcsize(layout) <= word else offset
                tags[tag] = values = unpack(layout, value_offset)
                if tag in _MAX_VALUES and count == 1 and not 0 < values[0] <= _MAX_VALUES[tag]:
                    repairs[value_offset] = struct.pack(byte_order + layout, 1)
        directories.append(tags)
    return directories, repairs
