"""Finding the file behind a file handle, however the audio was downloaded or renamed."""

import filecmp
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from phonate.cohort.locate import AUDIO_SUFFIXES, files_below
from phonate.core.errors import UsageError

CLIENT_CACHE = ".synapseCache"
_ORIGINAL_SUFFIXES = (".m4a", ".tmp")
_SUFFIXES = AUDIO_SUFFIXES | {".tmp"}
_CLIENT_NAME = re.compile(r"audio_(audio|countdown)")
_RENAMED = re.compile(r"(.+?)(?:\.0)?(?:[_.-](?:audio_)?(?:audio|countdown))?(?:\.m4a)?")
_MAPPING_START = re.compile(rb'\W*"\d+(\.0)?"\s*:\s*("|null)')
_HEAD_BYTES = 256


def export_files(folder: Path) -> list[Path]:
    """Every file below a folder, the Synapse client's hidden cache included."""
    return files_below(folder) + files_below(folder / CLIENT_CACHE)


class AudioFiles:
    """The `files` below `root`, under the handle or record id that their path or a JSON mapping gives them."""

    def __init__(self, root: Path, files: Sequence[Path], mappings: Sequence[Path]) -> None:
        self._files = [path for path in files if path.suffix.lower() in _SUFFIXES]
        self._by_id: dict[tuple[str, bool], list[Path]] = defaultdict(list)
        for path in self._files:
            self._index(path, is_countdown="countdown" in str(path)[len(str(root)) :].lower())
        self._mapped: dict[str, list[Path]] = defaultdict(list)
        for mapping in mappings:
            self._add_mapping(mapping)

    def find(self, handle: str, record: str, *, countdown: bool) -> list[Path]:
        """No file, the one file, or several that differ and could each be meant."""
        fitting = (
            self._mapped.get(handle)
            or self._by_id.get((handle, countdown))
            or self._by_id.get((record, countdown), [])
        )
        if len(fitting) <= 1:
            return fitting
        # A converted copy may lie beside the download, and the client may have fetched a file twice.
        first, *others = [path for path in fitting if path.suffix.lower() in _ORIGINAL_SUFFIXES] or fitting
        return [first, *(path for path in others if not filecmp.cmp(first, path, shallow=False))]

    def _index(self, path: Path, *, is_countdown: bool) -> None:
        if client_name := _CLIENT_NAME.match(path.name.lower()):
            self._by_id[path.parent.name.casefold(), client_name[1] == "countdown"].append(path)
        elif _is_cache_folder(path.parent):
            for countdown in (False, True):
                self._by_id[path.parent.name, countdown].append(path)
        elif renamed := _RENAMED.fullmatch(path.stem.casefold()):
            # A handle says which of the two files it is. A record has both, so its path must say.
            for countdown in (False, True) if renamed[1].isdigit() else (is_countdown,):
                self._by_id[renamed[1], countdown].append(path)

    def _add_mapping(self, mapping: Path) -> None:
        paths = _read_mapping(mapping)
        # The folder may have moved since. Then the end of a path must fit, and be no other entry's end.
        ends = {handle: _ends(PureWindowsPath(path).parts) for handle, path in paths.items()}
        uses = Counter(end for own in ends.values() for end in own)
        by_end = defaultdict(list)
        for file in self._files:
            for end in _ends(file.parts):
                by_end[end].append(file)
        for handle, path in paths.items():
            stated = mapping.parent / path.replace("\\", "/")
            if os.path.isfile(stated):  # noqa: PTH113 (Path.is_file raises on an overlong name)
                self._mapped[handle].append(stated)
            else:
                moved = (by_end[end] for end in ends[handle] if uses[end] == 1 and end in by_end)
                self._mapped[handle] += next(moved, [])


def is_mapping(path: Path) -> bool:
    """Whether a file starts like the client's `{handle: path}`."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_MAPPING_START.match(file.read(_HEAD_BYTES).replace(b"\0", b"")))


def _is_cache_folder(folder: Path) -> bool:
    """Whether a folder is `<handle % 1000>/<handle>`."""
    return (
        len(folder.name) > 3
        and folder.name.isdecimal()
        and folder.parent.name == str(int(folder.name) % 1000)
    )


def _read_mapping(path: Path) -> dict[str, str]:
    try:
        entries = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise UsageError(
            f"{path.name} looks like a mapping from file handles to paths, but is not valid JSON. "
            "Save it again, or move it out of the folder."
        ) from error
    return {str(handle).removesuffix(".0"): file for handle, file in entries.items() if isinstance(file, str)}


def _ends(parts: tuple[str, ...]) -> list[tuple[str, ...]]:
    """A path's folder and name, then its name alone unless the client gives that name to every file."""
    if not parts or _CLIENT_NAME.match(parts[-1]):
        return [parts[-2:]]
    return list(dict.fromkeys([parts[-2:], parts[-1:]]))
