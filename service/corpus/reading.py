"""Share the costly part of reading among processes, when there is enough of it to pay for them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from itertools import chain
from typing import Any

from termweave.loaders.errors import InputError
from termweave.loaders.readers.batches import Batch, finish, group
from termweave.loaders.readers.records import Deferred, Item

# Starting workers takes about as long as extracting this many bytes of pages.
_WORTH_A_POOL = 8_000_000
_LOOK_AHEAD = 8
# Many groups are in flight at once, so one with a huge file is not sent.
_LARGEST_SENT = 50_000_000


def batches(items: Iterable[Item], workers: int | None) -> Iterator[Batch]:
    """Finish items in order."""
    if workers is not None and workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}.")
    groups = group(items)
    waiting: list[list[Item]] = []
    for items_in_group in groups:
        waiting.append(items_in_group)
        cost = sum(map(_cost, waiting))
        if workers != 1 and cost >= _WORTH_A_POOL:
            yield from _in_pool(chain(waiting, groups), workers)
            return
        if not cost or workers == 1 or len(waiting) >= _LOOK_AHEAD:
            yield finish(waiting.pop(0))
    yield from map(finish, waiting)


def _cost(items: list[Item]) -> int:
    return sum(item.size for item in items if type(item) is Deferred)


def _in_pool(groups: Iterable[list[Item]], workers: int | None) -> Iterator[Batch]:
    from termweave.service.parallel import InlineExecutor, map_shards, pool

    with pool(workers) as executor:
        yield from map_shards(_ByCost(executor, InlineExecutor()), finish, groups)


class _ByCost(Executor):
    """Keeps groups with nothing to extract here, as sending them would cost more than finishing them."""

    def __init__(self, costly: Executor, cheap: Executor) -> None:
        self._costly = costly
        self._cheap = cheap

    def submit(self, function: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        return (self._costly if 0 < _cost(args[0]) <= _LARGEST_SENT else self._cheap).submit(function, *args, **kwargs)
