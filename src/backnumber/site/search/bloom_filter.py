"""A Bloom filter of a text's n-grams of 3, 6 and 9 bytes: one to three kanji, or a few letters.

The high bits of an n-gram's hash are its bit index. They therefore also select its shard in a
filter of any size, and a browser loads only that shard. matching.js computes the same hashes.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

MIN_FILTER_BYTES = 128
_BITS_PER_TEXT_BYTE = 1
_MULTIPLIER = np.uint32(0x9E3779B1)

type Hashes = NDArray[np.uint32]


def build_filter(text: str) -> bytes:
    data = text.encode()
    index_bits = max(8 * MIN_FILTER_BYTES - 1, _BITS_PER_TEXT_BYTE * len(data)).bit_length()
    bits = np.zeros(1 << index_bits, bool)
    for hashes in _hash_ngrams(data):
        bits[(hashes >> (32 - index_bits)).astype(np.intp)] = True
    return np.packbits(bits).tobytes()


def hash_literals(literals: Iterable[str]) -> Hashes:
    return np.concatenate([hashes for text in literals for hashes in _hash_ngrams(text.encode())])


def might_contain(bloom_filter: bytes, hashes: Hashes) -> bool:
    indices = hashes >> (33 - (8 * len(bloom_filter)).bit_length())
    octets = np.frombuffer(bloom_filter, np.uint8)
    return bool(np.all(octets[indices >> 3] & (128 >> (indices & 7))))


def _hash_ngrams(data: bytes) -> list[Hashes]:
    octets = np.frombuffer(data, np.uint8)
    starts = np.flatnonzero(octets & 0xC0 != 0x80)
    # The three bytes that begin at each offset.
    trigrams = np.ndarray(len(data), "<u4", data + bytes(3), strides=1) & 0xFFFFFF
    hashes_by_length: list[Hashes] = []
    hashes = np.zeros(len(starts), np.uint32)
    for offset in (0, 3, 6):
        count = np.searchsorted(starts, len(data) - offset - 3, "right")
        hashes = (hashes[:count] ^ trigrams[offset:].take(starts[:count])) * _MULTIPLIER
        hashes_by_length.append(hashes)
    # Most Japanese words have two characters and so no 9-gram. Their 6-gram sets two more bits.
    rehashed = _rehash(hashes_by_length[1])
    return [*hashes_by_length, rehashed, _rehash(rehashed)]


def _rehash(hashes: Hashes) -> Hashes:
    return (hashes ^ (hashes >> 15)) * _MULTIPLIER
