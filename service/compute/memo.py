"""Keep what is derived from a build for as long as that build is open."""

import functools
import threading
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

K = TypeVar("K")
V = TypeVar("V")


def per_owner(make: Callable[[K], V]) -> Callable[[K], V]:
    """Call `make` once for each argument, however many threads ask. The value must not refer to the argument."""
    kept: WeakKeyDictionary[K, V] = WeakKeyDictionary()
    lock = threading.Lock()

    @functools.wraps(make)
    def remembered(owner: K) -> V:
        with lock:
            if owner not in kept:
                kept[owner] = make(owner)
            return kept[owner]

    return remembered
