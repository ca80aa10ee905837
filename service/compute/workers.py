"""Start a pool of processes, or join a cluster."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from termweave.loaders.errors import InputError, TermweaveError
from termweave.service.compute.parallel import INLINE, Pool, cores

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
_ROOM_TO_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
"""spaCy keeps each word that it meets. By default, loky would take that for a leak, warn, and restart the worker."""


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
        count = self.count or (1 if small else cores())
        return nullcontext(INLINE) if count == 1 else _processes(count)


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    import loky

    # Unlike multiprocessing, loky does not re-run the caller's script in each worker.
    environment = _ONE_THREAD | _ROOM_TO_GROW
    executor = loky.ProcessPoolExecutor(count, env=environment, initializer=_follow, initargs=(os.getpid(),))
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
