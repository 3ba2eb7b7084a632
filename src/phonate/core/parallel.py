"""The worker pool: the same code runs tasks here, on local processes or on a Dask cluster."""

import functools
import importlib
import multiprocessing
import operator
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.garbage import collect_rarely
from phonate.core.options import require_within

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGE_BYTES = 20_000_000
"""Larger inputs are better shared among threads than sent to worker processes."""
_CONNECT_TIMEOUT_S = 10
# Starting workers takes longer than this many recordings do.
_FEW_ITEMS = 8
_EARLY_WORKERS = 4


@dataclass(frozen=True)
class Workers:
    """Where work runs: on `jobs` local processes (None: all cores), or through a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        require_within(jobs=self.jobs)

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Each task gets one thread, so that sums round alike on any number of workers."""
        with self._pool(isolated=False) as run:
            try:
                yield from run(task, items)
            except BrokenExecutor as error:
                raise UsageError(
                    f"A worker died, most likely for lack of memory. Try fewer {argument('jobs')}."
                ) from error

    def map_sharing(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, but on threads where the work is local, so that large inputs are not copied.

        The task must spend its time in compiled code, which other threads need not wait for.
        """
        if self.scheduler:
            yield from self.map(task, items)
            return
        threads = ThreadPoolExecutor(self._count)
        try:
            with _thread_pools(len(sys.modules)).limit(limits=1):
                yield from threads.map(task, items)
        finally:
            threads.shutdown(cancel_futures=True)

    def map_guarded(
        self,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        *,
        timeout_s: float,
        on_loss: Callable[[str], Result],
    ) -> Iterator[Result]:
        """Like `map`, but an item that kills or stalls its worker yields `on_loss("crashed" | "timed-out")`."""
        if len(items) <= _FEW_ITEMS and not self.scheduler:
            yield from (_on_one_thread(task, item) for item in items)
            return
        with self._pool(isolated=True, timeout_s=timeout_s) as run:
            done, alone = 0, False
            while done < len(items):
                try:
                    for result in run(task, items[done : done + 1 if alone else None]):
                        done += 1
                        yield result
                    alone = False
                except self._losses() as error:
                    # A death takes down every task in flight, so only one that fails by itself is to blame.
                    stalled = isinstance(error, multiprocessing.TimeoutError | TimeoutError)
                    if alone or stalled:
                        done += 1
                        yield on_loss("timed-out" if stalled else "crashed")
                    alone = not (alone or stalled)

    @contextmanager
    def starting(self, modules: Sequence[str], chores: Sequence[Callable[[], None]] = ()) -> Iterator[None]:
        """Start local workers while the block runs: in a small job, that is most of their time.

        Each imports the `modules`, and then they share out the `chores`.
        """
        if self.scheduler or self._count == 1:
            yield
            return
        with self._pool(isolated=False) as run:
            imports = [functools.partial(_import, modules)] * min(self._count, _EARLY_WORKERS)
            started = run(operator.call, [*imports, *chores])
            try:
                yield
            finally:
                list(started)

    @property
    def _count(self) -> int:
        import joblib

        return self.jobs or int(joblib.cpu_count())

    def _losses(self) -> tuple[type[Exception], ...]:
        local = (BrokenExecutor, multiprocessing.TimeoutError, TimeoutError)
        if not self.scheduler:
            return local
        from distributed import KilledWorker

        return (*local, KilledWorker)

    @contextmanager
    def _pool(
        self, *, isolated: bool, timeout_s: float | None = None
    ) -> Iterator[Callable[..., Iterator[Any]]]:
        import joblib

        jobs = self._count
        options: dict[str, Any] = {"n_jobs": jobs, "pre_dispatch": 3 * jobs}
        with ExitStack() as stack:
            if self.scheduler:
                client = stack.enter_context(_connect(self.scheduler))
                stack.enter_context(joblib.parallel_config(backend="dask"))
                options = {"n_jobs": -1, "pre_dispatch": "3*n_jobs"}
            else:
                local = joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_start_worker)
                stack.enter_context(local)
                if isolated and jobs == 1:
                    # joblib would run a single job in this process; feed a pool one task at a time instead.
                    options = {"n_jobs": 2, "pre_dispatch": 1}
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", message=".*tasks .* (cancelled|not used)")
            # loky retires a worker that has grown, between two tasks. Nothing is lost.
            warnings.filterwarnings("ignore", message="A worker stopped while some jobs")

            def run(task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
                if self.scheduler:
                    _require_workers(client)
                pool = joblib.Parallel(return_as="generator", batch_size=1, timeout=timeout_s, **options)
                return pool(joblib.delayed(_on_one_thread)(task, item) for item in items)

            yield run


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        importlib.import_module(module)


def _on_one_thread(task: Callable[[Item], Result], item: Item) -> Result:
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return task(item)


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding the libraries takes as long as a small task, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _start_worker() -> None:
    # Ctrl-C reaches the workers too, and an idle one would print a traceback. Their parent stops them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    _end_with_parent()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise linger for minutes, holding its memory."""

    import psutil

    def watch(parent: psutil.Process) -> None:
        # Unix gives an orphan another parent. Windows keeps the id of the one that has ended.
        while os.getppid() == parent.pid and parent.is_running():
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=(psutil.Process(os.getppid()),), daemon=True).start()


def _require_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT_S)
    except TimeoutError as error:
        raise UsageError(
            "The Dask scheduler has no workers. Start some, and run the command again."
        ) from error


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError(
            f'{argument("scheduler")} needs Dask. In the phonate folder, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"No Dask scheduler answers at {address}. Start one, or leave out {argument('scheduler')}."
        ) from error
    with client:
        try:
            yield client
        except CancelledError as error:
            raise UsageError(
                f"The connection to {address} was lost. Run the command again to resume."
            ) from error
