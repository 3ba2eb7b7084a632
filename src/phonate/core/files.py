"""Writes that happen whole or not at all, and the place for caches."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from phonate.core.errors import UsageError

PathLike = str | os.PathLike[str]

_SCRATCH_SUFFIX = ".phonate-part"
_ABANDONED_AFTER_S = 24 * 3600


def cache_directory() -> Path:
    """Where features and downloads are kept: `PHONATE_CACHE`, or the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("PHONATE_CACHE") or user_cache_path("phonate", appauthor=False))


def existing_path(path: PathLike) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise UsageError(f"{found} does not exist. Check the path.")
    return found


@contextmanager
def atomic_file(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(target)
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def scratch_name(path: Path) -> Path:
    """A new hidden name beside `path`, which `sweep_leftovers` knows."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}{_SCRATCH_SUFFIX}")


def scratch_files(path: Path) -> list[Path]:
    """Those that killed runs have left of `path`."""
    return list(path.parent.glob(f".{path.name}.*{_SCRATCH_SUFFIX}"))


def sweep_leftovers(directory: Path) -> None:
    """Remove the scratch files of runs that were killed. A newer one may belong to a run that goes on."""
    for path in directory.glob(f".*{_SCRATCH_SUFFIX}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_S:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def require_writable(directory: PathLike) -> None:
    """Fail now, not after an hour's work, if results could not be written into `directory`."""
    nearest = next(path for path in (Path(directory), *Path(directory).absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"{nearest} is not a folder that can be written to. Choose another for the output.")
