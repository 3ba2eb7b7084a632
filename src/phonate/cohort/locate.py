"""Finding the recording that a cell means."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from phonate.core.errors import AudioError
from phonate.core.progress import log

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
AUDIO_SUFFIXES = frozenset(
    {
        ".wav",
        ".wave",
        ".w64",
        ".rf64",
        ".aif",
        ".aiff",
        ".aifc",
        ".caf",
        ".au",
        ".sph",
        ".flac",
        ".alac",
        ".wv",
    }
    | {".m4a", ".m4b", ".aac", ".mp3", ".ogg", ".oga", ".opus", ".weba", ".mka", ".amr", ".wma"}
    | {".webm", ".3gp", ".3gpp", ".3g2", ".mp4", ".mov", ".m4v", ".mkv", ".avi"}
)
# A table's stem means one of these only if no file above fits, since a converted copy often lies beside them.
RARE_AUDIO_SUFFIXES = frozenset([".nsp", ".nist", ".snd", ".bwf", ".3ga", ".awb", ".asf", ".m4r", ".mts"])


def files_below(folder: Path) -> list[Path]:
    """Every file in a folder and its subfolders, sorted, less hidden ones and macOS's zip litter."""
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_report_unreadable):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


def _report_unreadable(error: OSError) -> None:
    if isinstance(error, PermissionError):
        log.warning(f"Skipped the folder {error.filename}, which cannot be read: {error.strerror}.")


class AudioFolder:
    """Finds files by path, name or stem, in any letter case and in subfolders too."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def find(self, cell: str) -> Path:
        """Raises `AudioError` when no file fits, or several do."""
        relative = PurePosixPath(cell.replace("\\", "/"))
        if os.path.isfile(self.root / relative):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return self.root / relative
        *folders, name = [_key(part) for part in relative.parts] or [""]
        fitting = [path for path in self._by_name.get(name, ()) if self._is_within(path, folders)]
        fitting = [
            path for path in fitting if _key(path.name) == name or path.suffix.lower() in AUDIO_SUFFIXES
        ] or [path for path in fitting if path.suffix.lower() in RARE_AUDIO_SUFFIXES]
        if not fitting:
            raise AudioError("missing", f"No recording named {cell!r} is in {self.root}.")
        if len(fitting) > 1:
            first, second = (path.relative_to(self.root).as_posix() for path in fitting[:2])
            raise AudioError(
                "ambiguous", f"{cell!r} could be {first} or {second}. Give its path in the table."
            )
        return fitting[0]

    def find_all(self, cells: Iterable[str]) -> list[Path | AudioError]:
        """Each cell's file, or why there is none."""
        paths = [PurePosixPath(cell.replace("\\", "/")) for cell in cells]
        found = [self._attempt(str(path) if path.parts else "") for path in paths]
        # A folder that every cell names tells none apart, so it may be this one under its old name.
        if len({path.parent for path in paths if path.parts}) == 1 and not any(
            isinstance(one, Path) for one in found
        ):
            renamed = [self._attempt(path.name) for path in paths]
            return [
                new if isinstance(new, Path) and new.parent == self.root else old
                for new, old in zip(renamed, found, strict=True)
            ]
        return found

    def _attempt(self, cell: str) -> Path | AudioError:
        try:
            return self.find(cell)
        except AudioError as error:
            return error

    def _is_within(self, path: Path, folders: list[str]) -> bool:
        """Folders must agree as far as both go, so that HC/1.wav is not taken for a missing PD/1.wav."""
        actual = [_key(part) for part in (self.root.absolute().name, *path.relative_to(self.root).parts[:-1])]
        return all(one == other for one, other in zip(folders[::-1], actual[:0:-1] or actual, strict=False))

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in files_below(self.root):
            for key in {_key(path.name), _key(path.stem)}:
                index[key].append(path)
        return index


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
