"""The model file: a zip of a JSON card and an ONNX graph. Neither can hold code."""

import hashlib
import json
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from phonate.core.errors import ModelError, UsageError
from phonate.core.files import atomic_file
from phonate.model.card import Card

CARD_ENTRY, GRAPH_ENTRY = "card.json", "classifier.onnx"
MAX_UNPACKED_BYTES = {CARD_ENTRY: 16 << 20, GRAPH_ENTRY: 512 << 20}

# What the zip reader and the card's parser raise on bytes that are not what they should be.
_MALFORMED = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, TypeError, ValueError, AttributeError, OverflowError),
)


def write_archive(path: Path, card: Card, graph: bytes) -> None:
    fields = card.to_json() | {"graph_sha256": hashlib.sha256(graph).hexdigest()}
    entries = {CARD_ENTRY: json.dumps(fields, indent=1, allow_nan=False).encode(), GRAPH_ENTRY: graph}
    with atomic_file(path) as scratch, ZipFile(scratch, "w") as archive:
        for name, content in entries.items():
            entry = ZipInfo(name)  # undated, so that the same model is the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED, compresslevel=1)


def read_archive(path: Path) -> tuple[Card, bytes]:
    try:
        with ZipFile(path) as archive:
            fields = json.loads(_entry(archive, CARD_ENTRY), parse_constant=int)  # int() rejects NaN
            card = Card.from_json(fields)
            graph = _entry(archive, GRAPH_ENTRY)
        if hashlib.sha256(graph).hexdigest() != fields["graph_sha256"]:
            raise ValueError("the graph is not the card's")
    except UsageError as error:
        raise ModelError(f"{path} is damaged or comes from a newer phonate. {error}") from error
    except _MALFORMED as error:
        raise ModelError(
            f"{path} is not a phonate model, or is damaged. Use the model.phonate that `phonate study` wrote."
        ) from error
    return card, graph


def _entry(archive: ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > MAX_UNPACKED_BYTES[name]:
        raise ModelError(
            f"The model's {name} unpacks to over {MAX_UNPACKED_BYTES[name] >> 20} MB, more than any real one."
        )
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("other decompressors take no limit on their output")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)
