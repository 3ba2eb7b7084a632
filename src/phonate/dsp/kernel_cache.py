"""Machine code on disk, in files named after everything that went into it.

Numba's own cache watches only the caller's source file, so it serves stale code after a callee or a
constant changes elsewhere. It also ignores bounds checking, and processes race for its index files.
"""

import contextlib
import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from phonate.core.files import atomic_file
from phonate.core.progress import log

_DIGEST_BYTES = 32
_SETTINGS = ("BOUNDSCHECK", "OPT")
# These files say how every kernel is compiled.
_COMPILER = [Path(__file__).with_name(name).read_bytes() for name in ("jit.py", "lanes.py")]


class KernelCache(NullCache):
    """Stands in for a dispatcher's cache. A missing, damaged or unwritable file only costs a compilation."""

    def __init__(self, function: Callable) -> None:
        self._function = function

    @functools.cached_property
    def _store(self) -> CompileResultCacheImpl | None:
        """Numba picks the folder: NUMBA_CACHE_DIR, else beside the source, else the user's cache."""
        try:
            return CompileResultCacheImpl(self._function)
        except RuntimeError:  # none of them can be written
            return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's cache also imports the whole compiler here, which loading does not need.
        rtsys.initialize(context)
        if self._store is None:
            _announce_compilation(None)
            return None
        path = self._path(signature, context.codegen())
        with contextlib.suppress(OSError):
            content = path.read_bytes()
            digest, code = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
            if hashlib.sha256(code).digest() == digest:
                return self._store.rebuild(context, pickle.loads(code))
        _announce_compilation(path.parent)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._store is not None and self._store.check_cachable(compiled):
            code = dumps(self._store.reduce(compiled))
            with contextlib.suppress(OSError), atomic_file(self._path(signature, compiled.codegen)) as path:
                path.write_bytes(hashlib.sha256(code).digest() + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        assert self._store is not None
        platform = (sys.version, numba.__version__, np.__version__, codegen.magic_tuple())
        settings = ([getattr(numba.config, name) for name in _SETTINGS], _COMPILER)
        recipe = repr((platform, settings, str(signature), list(_ingredients(self._function, set()))))
        name = f"{self._function.__name__}-{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.kernel"
        return Path(self._store.locator.get_cache_path()) / name


def _ingredients(value: Any, seen: set[Callable]) -> Iterator[Any]:
    """The bytecode and constants of a function, and of every function and global that it reaches."""
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and not value.__module__.startswith(("numpy", "numba")):
        yield value.__module__, value.__qualname__
        if value not in seen:
            seen.add(value)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = _globals_used(value.__code__, value.__globals__)
            yield from _ingredients((value.__code__, value.__defaults__, *cells, *used), seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _ingredients(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, int | float | complex | str | np.generic | np.dtype | numba.types.Type | None):
        yield value
    else:
        yield getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", None)


def _globals_used(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    for value in (namespace[name] for name in code.co_names if name in namespace):
        yield value
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in ("numpy", "numba"):
            yield from (vars(value)[name] for name in code.co_names if name in vars(value))
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _globals_used(inner, namespace)


_announcements: list[Any] = []


def _announce_compilation(folder: Path | None) -> None:
    """Say it once, also among workers that start together: the first keeps a lock for as long as it runs."""
    if _announcements:
        return
    from filelock import FileLock, Timeout

    lock = FileLock(folder / "compiling.lock", thread_local=False) if folder else None
    _announcements.append(lock)
    if lock is None:
        log.warning(
            "Compiling the signal kernels, which takes up to a minute. No folder can be written to keep "
            "them: set NUMBA_CACHE_DIR to one, or this happens on every run."
        )
        return
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return
    except OSError:
        pass  # on a file system without locks, every worker prints the message
    log.warning("Compiling the signal kernels that are new to this machine, which takes up to a minute.")
