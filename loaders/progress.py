"""How long steps report to whoever called them. The library itself never prints."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with the step's name, the units done, and the units in all (None when unknown)."""


def silent(step: str, done: int, total: int | None) -> None:
    """Ignore progress."""
