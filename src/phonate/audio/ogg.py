"""Checking an Ogg file's pages, since FFmpeg skips a damaged one and joins the sound on either side of it."""

import zlib

_PAGE_START = b"OggS"
_HEADER_BYTES = 27  # the last of them counts the segments, whose sizes follow
_CHECKSUM = slice(22, 26)
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def has_damaged_page(content: bytes) -> bool:
    """A last page that was cut off, or a tag after it, is not damage."""
    start = 0
    while content.startswith(_PAGE_START, start) and (sizes_at := start + _HEADER_BYTES) <= len(content):
        segments = content[sizes_at - 1]
        stop = sizes_at + segments + sum(content[sizes_at : sizes_at + segments])
        if stop > len(content):
            break
        if not _checksum_holds(content[start:stop]):
            return True
        start = stop
    return content.find(_PAGE_START, start + 1) > 0


def _checksum_holds(page: bytes) -> bool:
    """Ogg's CRC is zlib's with every byte's bits reversed, and with neither its start nor its result inverted."""
    reversed_page = bytearray(page.translate(_BITS_REVERSED))
    stated = int.from_bytes(reversed_page[_CHECKSUM], "big")
    reversed_page[_CHECKSUM] = bytes(4)
    return zlib.crc32(reversed_page, 0xFFFFFFFF) ^ 0xFFFFFFFF == stated
