"""Commands that find what to follow up."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
