"""Run a function over shards, in this process or in a pool."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

import loky

from termweave.loaders.errors import InputError, TermweaveError

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

# Each worker holds its own tagger, so past this many the memory costs more than the cores gain.
MOST_DEFAULT_WORKERS = 8
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


class InlineExecutor(Executor):
    """Runs each task as it is submitted, for jobs too small to pay for starting processes."""

    def submit(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        future: Future[R] = Future()
        future.set_result(function(*args, **kwargs))
        return future


@contextmanager
def pool(workers: int | None, *, small: bool = False) -> Iterator[Executor]:
    """Open an executor of `workers` processes; by default one a core, or none for a `small` job."""
    if workers is None:
        workers = 1 if small else min(loky.cpu_count(), MOST_DEFAULT_WORKERS)
    if workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}.")
    if workers == 1:
        yield InlineExecutor()
        return
    # Unlike multiprocessing, loky does not re-run the caller's script in each worker.
    executor = loky.ProcessPoolExecutor(workers, env=_ONE_THREAD, initializer=_follow, initargs=(os.getpid(),))
    try:
        yield executor
    except loky.BrokenProcessPool as error:
        raise TermweaveError("A worker process died, most likely out of memory. Retry with fewer --workers.") from error
    finally:
        executor.shutdown(kill_workers=True)


def map_shards(executor: Executor, function: Callable[[S], R], shards: Iterable[S], *, ahead: int = 16) -> Iterator[R]:
    """Yield `function(shard)` in order, with at most `ahead` shards in flight so that memory stays bounded."""
    pending: deque[Future[R]] = deque()
    for shard in shards:
        pending.append(executor.submit(function, shard))
        while pending and (pending[0].done() or len(pending) >= ahead):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _follow(parent: int) -> None:
    """End this worker when its parent is killed, which the pool would never tell it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
