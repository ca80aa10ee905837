"""Run a function over shards: in this process, in a pool of processes, or on a cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from typing import ParamSpec, TypeVar

import polars as pl

from termweave.loaders.errors import InputError, TermweaveError

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

# Each worker holds its own tagger, and each thread its own block, so past this many the memory costs too much.
MOST_BY_DEFAULT = 8
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


class _InlineExecutor(Executor):
    def submit(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        future: Future[R] = Future()
        future.set_result(function(*args, **kwargs))
        return future


@dataclass(frozen=True)
class Pool:
    """An executor, and how many tasks it runs at once. A task takes and returns values: it may have no disk of ours."""

    executor: Executor
    size: int

    def map(
        self, function: Callable[[S], R], shards: Iterable[S], *, keep_here: Callable[[S], bool] | None = None
    ) -> Iterator[R]:
        """Yield `function(shard)` in order, with few shards in flight so that memory stays bounded."""
        pending: deque[Future[R]] = deque()
        for shard in shards:
            pending.append((INLINE if keep_here and keep_here(shard) else self).executor.submit(function, shard))
            while pending and (pending[0].done() or len(pending) >= 4 * self.size):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


INLINE = Pool(_InlineExecutor(), 1)
"""Runs each task as it is submitted."""


@dataclass(frozen=True)
class Workers:
    """Where the long steps run: in `count` local processes (by default one a core), or on a Dask `scheduler`."""

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise InputError(f"--workers must be at least 1, not {self.count}.")

    def open(self, *, small: bool = False) -> AbstractContextManager[Pool]:
        """Start the pool. A `small` job would not pay for that, so it runs here unless the user chose otherwise."""
        if self.scheduler:
            from termweave.service.compute.cluster import connect

            return connect(self.scheduler)
        count = self.count or (1 if small else _cores())
        return nullcontext(INLINE) if count == 1 else _processes(count)


def in_threads(function: Callable[[S], R], items: Iterable[S]) -> Iterator[R]:
    """Like `map`, on every core. It suits array work, which releases the interpreter's lock."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    with ThreadPoolExecutor(_cores()) as threads:
        yield from Pool(threads, _cores()).map(function, chain(first, rest))


def _cores() -> int:
    return min(pl.thread_pool_size(), MOST_BY_DEFAULT)


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    import loky

    # Unlike multiprocessing, loky does not re-run the caller's script in each worker.
    executor = loky.ProcessPoolExecutor(count, env=_ONE_THREAD, initializer=_follow, initargs=(os.getpid(),))
    try:
        yield Pool(executor, count)
    except loky.BrokenProcessPool as error:
        raise TermweaveError("A worker process died, most likely out of memory. Retry with fewer --workers.") from error
    finally:
        executor.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """End this worker when its parent is killed, which the pool would never tell it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
