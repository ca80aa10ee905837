"""The Neo4j driver's values as plain JSON."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from termweave.loaders.stores import answers
from termweave.loaders.stores.server.marks import ID_MARK, KEY_MARK


def plain_row(row: Iterable[Any]) -> list[Any]:
    """Convert the values of one row of a result."""
    values = list(row)
    held = set(_nodes(values))
    return [plain(value, held) for value in values]


def plain(value: Any, held: Collection[str] = ()) -> Any:
    """Convert one value of a result, whose row holds the nodes with the element ids `held`."""
    match value:
        case Node():
            return answers.node(list(value.labels), _properties(value))
        case Relationship():
            ends = [plain(node) for node in value.nodes if node is not None and node.element_id in held]
            return answers.relationship(value.type, _properties(value), *ends)
        case Path():
            return answers.path(plain(value.nodes), plain(value.relationships, held))
        case Date() | DateTime() | Time():
            return value.to_native().isoformat()
        case Duration():
            return answers.duration(value.months, value.days, value.seconds + value.nanoseconds / 1e9)
        case Point():
            return {"srid": value.srid, "coordinates": list(value)}
    return answers.json_value(value, partial(plain, held=held))


def _nodes(value: Any) -> Iterator[str]:
    if isinstance(value, Node):
        yield value.element_id
    elif isinstance(value, Path):
        yield from (node.element_id for node in value.nodes)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes(item)


def _properties(entity: Node | Relationship) -> dict[str, Any]:
    return {name: plain(value) for name, value in entity.items() if name not in (ID_MARK, KEY_MARK)}
