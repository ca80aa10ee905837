"""The limits, parameters and JSON shapes that `Store.query` has in common on both stores."""

import math
from collections.abc import Callable, Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores.tokens import tokenise

MAX_ROWS = 1_000_000
MAX_TIMEOUT = 7 * 24 * 3600
_KEYS = ("hash", "text", "name")


def bind(cypher: str, parameters: Mapping[str, Any], workspace: str, timeout: float) -> dict[str, Any]:
    """Check a request, and give the values of the parameters that it uses."""
    if not 0 < timeout <= MAX_TIMEOUT:
        raise InputError(f"The time-out is {timeout}. Give a number of seconds above 0, and at most {MAX_TIMEOUT}.")
    if "workspace" in parameters:
        raise InputError("$workspace is always this workspace's name. Give your parameter another name.")
    given = {**parameters, "workspace": workspace}
    # LadybugDB would take a missing parameter for null.
    missing = {token.text[1:] for token in tokenise(cypher) if token.kind == "parameter"} - given.keys()
    if missing:
        raise InputError(f"The query uses ${min(missing)}, which has no value. Add --param {min(missing)}=VALUE.")
    return given


def check_size(rows: int) -> None:
    """Refuse an answer that is too long, rather than cut it short."""
    if rows > MAX_ROWS:
        raise InputError(f"The query returns over {MAX_ROWS:,} rows. Add a LIMIT, or aggregate.")


def timed_out(timeout: float) -> StoreError:
    """The error for a query that ran too long."""
    return StoreError(f"The query was stopped after {timeout:g} s. Narrow it, or allow a longer time-out.")


def refused(what: str) -> InputError:
    """The error for a query that might do more than read the graph."""
    return InputError(f"Queries may only read the graph, so {what} is not allowed.")


def node(labels: list[str], properties: Mapping[str, Any]) -> dict[str, Any]:
    """A node. Internal ids differ by store and by load, so they are left out."""
    return {"labels": sorted(labels), "properties": _present(properties)}


def relationship(kind: str, properties: Mapping[str, Any], start: Any = None, end: Any = None) -> dict[str, Any]:
    """A relationship. Where its row holds both of its nodes, it has a `reference` to each."""
    ends = {"start": reference(**start), "end": reference(**end)} if start and end else {}
    return {"type": kind, "properties": _present(properties), **ends}


def reference(labels: list[str], properties: Mapping[str, Any]) -> dict[str, Any]:
    """What tells a node from others in either store: its labels and its key, or else all its properties."""
    key = next((name for name in _KEYS if name in properties), None)
    return {"labels": labels, "key": {key: properties[key]} if key else dict(properties)}


def path(nodes: list[Any], relationships: list[Any]) -> dict[str, Any]:
    """A path, from its start to its end."""
    return {"nodes": nodes, "relationships": relationships}


def duration(months: int, days: int, seconds: float) -> str:
    """A duration in ISO 8601."""
    return f"P{f'{months}M' if months else ''}{days}DT{seconds:.6f}".rstrip("0").removesuffix(".") + "S"


def json_value(value: Any, plain: Callable[[Any], Any]) -> Any:
    """A value of one of Python's own types as JSON. `plain` converts what lists and maps hold."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case date() | time():
            return value.isoformat()
        case bytes() | bytearray():
            return value.hex()
        case list() | tuple():
            return [plain(item) for item in value]
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
    return str(value)


def _present(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in sorted(properties.items()) if value is not None}
