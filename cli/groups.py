"""Let commands share a group of options: a function of those options stands in for one parameter."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Group:
    make: Callable[..., Any]


def group(make: Callable[..., Any]) -> Any:
    """As a parameter's default: take the options of `make`, and pass the command its result, entered if a context."""
    return _Group(make)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give Typer a signature in which each group is replaced by its options."""
    own = inspect.signature(command).parameters.values()
    groups = {item.name: item.default.make for item in own if isinstance(item.default, _Group)}
    options = {name: inspect.signature(make).parameters for name, make in groups.items()}

    @functools.wraps(command)
    def run(**values: Any) -> None:
        with ExitStack() as stack:
            made = {}
            for name, make in groups.items():
                value = make(**{option: values.pop(option) for option in options[name]})
                made[name] = stack.enter_context(value) if isinstance(value, AbstractContextManager) else value
            command(**values, **made)

    flat = [part for item in own for part in (options[item.name].values() if item.name in groups else [item])]
    run.__signature__ = inspect.Signature([item.replace(kind=item.KEYWORD_ONLY) for item in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {item.name: item.annotation for item in flat}
    return run
