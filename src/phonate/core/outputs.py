"""Output folders, in which phonate deletes or replaces only what it wrote.

A folder keeps a hidden record of the checksum of each file that phonate wrote there. A file that is not in
the record, or has been changed since, is the user's.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from phonate.core.errors import UsageError
from phonate.core.files import PathLike, atomic_file, require_writable, scratch_name, sweep_leftovers
from phonate.core.wording import first_few

RECORD = ".phonate-files.json"
_NAMED_AT_MOST = 3
_TABLES = "tables"
_MOST_CHECKSUMMED_BYTES = 32_000_000

Checksums = dict[str, dict[str, str]]
"""For each kind of output, its files' names and checksums."""


@dataclass(frozen=True)
class Outputs:
    """A set of files that are written together and replace an earlier set of the same `kind`."""

    kind: str
    patterns: tuple[str, ...]
    """Every name that such a set may hold, as globs relative to its folder."""
    recognise: Callable[[Path], Iterable[Path]] = lambda folder: ()
    """Finds a set by its content in a folder that has no record of it, as version 0.1.0 left them."""

    def require_room(self, directory: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
        """Fail now, not after an hour's work, if the set could not be written without harm."""
        folder = Path(directory)
        require_writable(folder)
        own = self._own_files(folder)
        present = [path for pattern in self.patterns for path in folder.glob(pattern)]
        _require_clear(folder, [*present, *(folder / name for name in self.patterns if "*" not in name)], own)
        for source in map(Path, inputs):
            if source.exists() and any(map(source.samefile, own)):
                raise UsageError(
                    f"{source} is also an input, and would be overwritten. Choose another folder."
                )

    @contextmanager
    def writing(self, directory: PathLike) -> Iterator[Path]:
        """Yield a scratch folder whose files take the place of the earlier set: all of them, or none."""
        folder = Path(directory)
        folder.mkdir(parents=True, exist_ok=True)
        sweep_leftovers(folder)
        scratch = scratch_name(folder / self.kind)
        scratch.mkdir()  # unlike mkdtemp, this lets the files inherit the folder's permissions on Windows
        try:
            yield scratch
            files = sorted(path for path in scratch.rglob("*") if path.is_file())
            written = {path.relative_to(scratch).as_posix(): _checksum(path) for path in files}
            own = self._own_files(folder)
            _require_clear(folder, [folder / name for name in written], own)
            (scratch / RECORD).write_text(json.dumps(_read_record(folder) | {self.kind: written}, indent=1))
            earlier = [path.relative_to(folder).as_posix() for path in own]
            _swap(folder, scratch, [*earlier, *[RECORD] * (folder / RECORD).exists()], [RECORD, *written])
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _own_files(self, folder: Path) -> list[Path]:
        recorded = _read_record(folder).get(self.kind)
        if recorded is None:
            return sorted({path for path in self.recognise(folder) if _is_plain_file(path, folder)})
        return [
            folder / name
            for name, checksum in recorded.items()
            if _is_plain_file(folder / name, folder) and _checksum(folder / name) == checksum
        ]


def require_replaceable(path: Path, is_own: Callable[[Path], bool]) -> None:
    """The same promise for an output that is one file, which `is_own` recognises by its content."""
    require_writable(path.parent)
    if path.exists():
        is_free = path.is_file() and (not path.stat().st_size or (is_own(path) and not _is_edited(path)))
        _require_clear(path.parent, [path], [path] * is_free)


def record_table(path: Path) -> None:
    """Note a table as phonate left it. Its columns would not show labels or corrections typed into it later."""
    stamp, record = _stamp(path), _read_record(path.parent)
    record.setdefault(_TABLES, {})[path.name] = stamp
    with atomic_file(path.parent / RECORD) as scratch:
        scratch.write_text(json.dumps(record, indent=1))


def _is_edited(path: Path) -> bool:
    recorded = _read_record(path.parent).get(_TABLES, {}).get(path.name)
    return recorded is not None and recorded != _stamp(path)


def _stamp(path: Path) -> str:
    """A large table goes by its size and date, since reading it twice more would slow a cached run."""
    status = path.stat()
    if status.st_size > _MOST_CHECKSUMMED_BYTES:
        return f"{status.st_size} bytes at {status.st_mtime_ns}"
    return _checksum(path)


def _require_clear(folder: Path, wanted: Sequence[Path], own: Sequence[Path]) -> None:
    subfolders = {folder / parent for path in wanted for parent in path.relative_to(folder).parents}
    foreign = {path for path in set(wanted) - set(own) if os.path.lexists(path)}
    foreign |= {path for path in subfolders if os.path.lexists(path) and not path.is_dir()}
    if foreign:
        names = [str(path) for path in sorted(foreign)]
        them = "it" if len(names) == 1 else "them"
        raise UsageError(
            f"{first_few(names, _NAMED_AT_MOST)} would be overwritten, but "
            f"this command did not write {them}, or you have changed {them} since. Move {them} away, or "
            "write somewhere else."
        )
    for path in own:
        try:
            path.open("r+b").close()
        except OSError as error:
            raise UsageError(_locked(path, error)) from error


def _swap(folder: Path, scratch: Path, earlier: Sequence[str], written: Sequence[str]) -> None:
    """Every earlier file leaves before a new one arrives, so that not even a kill leaves some of each."""
    # Not a scratch name: if the earlier files cannot be put back, nothing may sweep them away.
    aside = folder / f"{scratch.stem.lstrip('.')}.earlier"
    moves = [(folder / name, aside / name) for name in earlier]
    moves += [(scratch / name, folder / name) for name in written]
    done = 0
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done += 1
    except BaseException as error:
        for source, target in reversed(moves[: done + 1]):
            if target.exists() and not source.exists():
                shutil.move(target, source)
        shutil.rmtree(aside, ignore_errors=True)
        if isinstance(error, PermissionError):
            raise UsageError(_locked(folder / [*earlier, *written][done], error)) from error
        raise
    shutil.rmtree(aside, ignore_errors=True)


def _locked(path: Path, error: OSError) -> str:
    return (
        f"{path} cannot be replaced ({error.strerror or error}), so nothing was changed. Close the program "
        "that has it open, or write somewhere else."
    )


def _read_record(folder: Path) -> Checksums:
    try:
        return {kind: dict(files) for kind, files in json.loads((folder / RECORD).read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _is_plain_file(path: Path, folder: Path) -> bool:
    inside = path.is_relative_to(folder) and ".." not in path.relative_to(folder).parts
    return inside and path.is_file() and not path.is_symlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
