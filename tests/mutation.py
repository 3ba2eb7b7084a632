"""Seeded damage to our own sample files."""


def mutated(content, random):
    """`content` after one to four flips, cuts, repeats or insertions."""
    damaged = bytearray(content)
    for _ in range(random.integers(1, 5)):
        start = int(random.integers(len(damaged) + 1))
        stop = start + int(random.integers(1, 20))
        damaged[start:stop] = [
            random.bytes(stop - start),
            b"",
            damaged[start:stop] * 3,
            damaged[start:stop]
            + [b'"', b",", b"\n", b"\xff\xff\xff\x7f", b"1e999", b"-"][random.integers(6)],
        ][random.integers(4)]
    return bytes(damaged)
