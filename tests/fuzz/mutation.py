"""Seeded corruption of valid files."""

from random import Random


def mutate_bytes(data, seed):
    """Apply one to three edits, half of them within the first 600 bytes, where headers are."""
    random, mutated = Random(seed), bytearray(data)
    for _ in range(random.randint(1, 3)):
        offset = random.randrange(min(len(mutated), random.choice([600, len(mutated)])) or 1)
        length = random.choice([1, 1, 1, 2, 4, 16, 200])
        span = slice(offset, offset + length)
        match random.randrange(8):
            case 0:
                del mutated[span]
            case 1:
                mutated[offset:offset] = mutated[span]
            case 2:
                del mutated[offset + len(mutated) // 2 :]
            case 3 | 4:
                mutated[span] = bytes([random.choice(b"\0\1\x7f\xff9,\n")]) * length
            case _:
                mutated[span] = random.randbytes(length)
    return bytes(mutated)
