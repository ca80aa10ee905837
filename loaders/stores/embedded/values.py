"""LadybugDB's values as plain JSON."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from termweave.loaders.stores import answers

_INTERNAL = {"_ID", "_LABEL", "_SRC", "_DST"}


def plain_row(row: Iterable[Any]) -> list[Any]:
    """Convert the values of one row of a result."""
    values = list(row)
    nodes = {str(node["_ID"]): node for node in _nodes(values)}
    return [_plain(value, nodes) for value in values]


def _plain(value: Any, nodes: Mapping[str, Any]) -> Any:
    plain = partial(_plain, nodes=nodes)
    match value:
        case {"_NODES": stops, "_RELS": relationships}:
            # A variable-length relationship lists only the nodes between its ends. Neo4j gives a list for it.
            if len(stops) < len(relationships) or not stops:
                return plain(relationships)
            return answers.path(plain(stops), plain(relationships))
        case {"_LABEL": str(label), "_ID": _}:
            properties = {name: plain(item) for name, item in value.items() if name not in _INTERNAL}
            if "_SRC" not in value:
                return answers.node([label], properties)
            start, end = (plain(nodes.get(str(value[side]))) for side in ("_SRC", "_DST"))
            return answers.relationship(label, properties, start, end)
        case timedelta():
            return answers.duration(0, value.days, value.seconds + value.microseconds / 1e6)
    return answers.json_value(value, plain)


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "_ID" in value and "_LABEL" in value:
        if "_SRC" not in value:
            yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes(item)
