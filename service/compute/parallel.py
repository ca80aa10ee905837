"""Run a function over shards: in this process, in a pool of processes, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from typing import ParamSpec, TypeVar

import polars as pl

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

# Each worker holds its own tagger, and each thread its own block, so past this many the memory costs too much.
MOST_BY_DEFAULT = 8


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
    is_remote: bool = False
    """Whether its cores are others than this machine's."""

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


def in_threads(function: Callable[[S], R], items: Iterable[S]) -> Iterator[R]:
    """Like `map`, on every core. It suits array work, which releases the interpreter's lock."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    with ThreadPoolExecutor(cores()) as threads:
        yield from Pool(threads, cores()).map(function, chain(first, rest))


def cores() -> int:
    """Return how many threads or processes to use by default."""
    return min(pl.thread_pool_size(), MOST_BY_DEFAULT)
