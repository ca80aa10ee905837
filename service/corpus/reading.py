"""Share reading among workers, when there is enough of it to pay for them."""

from collections.abc import Iterable, Iterator
from itertools import chain

from termweave.loaders.readers.batches import Batch, finish, group
from termweave.loaders.readers.records import Deferred, Item
from termweave.service.compute.workers import Workers

# Starting workers takes about as long as extracting this many bytes of pages.
_WORTH_A_POOL = 8_000_000
_LOOK_AHEAD = 8
# Many groups are in flight at once, so one with a huge file is not sent.
_LARGEST_SENT = 50_000_000


def batches(items: Iterable[Item], workers: Workers) -> Iterator[Batch]:
    """Finish items in order."""

    def keep_here(items: list[Item]) -> bool:
        # Sending rows to a local process costs more than finishing them.
        return _cost(items) > _LARGEST_SENT or not (_cost(items) or workers.scheduler)

    groups = group(items)
    waiting: list[list[Item]] = []
    for items_in_group in groups:
        waiting.append(items_in_group)
        cost = sum(map(_cost, waiting))
        if workers.scheduler or cost >= _WORTH_A_POOL:
            with workers.open() as pool:
                yield from pool.map(finish, chain(waiting, groups), keep_here=keep_here)
            return
        if not cost or len(waiting) >= _LOOK_AHEAD:
            yield finish(waiting.pop(0))
    yield from map(finish, waiting)


def _cost(items: list[Item]) -> int:
    return sum(item.size for item in items if type(item) is Deferred)
