"""The Neo4j driver's values as plain JSON."""

from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from termweave.loaders.stores import answers
from termweave.loaders.stores.schema import ID_MARK


def plain(value: Any) -> Any:
    """Convert one value of a result."""
    match value:
        case Node():
            return answers.node(list(value.labels), _properties(value))
        case Relationship():
            return answers.relationship(value.type, _properties(value))
        case Path():
            return answers.path(plain(value.nodes), plain(value.relationships))
        case Date() | DateTime() | Time():
            return value.to_native().isoformat()
        case Duration():
            return answers.duration(value.months, value.days, value.seconds + value.nanoseconds / 1e9)
        case Point():
            return {"srid": value.srid, "coordinates": list(value)}
    return answers.json_value(value, plain)


def _properties(entity: Node | Relationship) -> dict[str, Any]:
    return {name: plain(value) for name, value in entity.items() if name != ID_MARK}
