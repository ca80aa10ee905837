"""LadybugDB's values as plain JSON."""

from datetime import timedelta
from typing import Any

from termweave.loaders.stores import answers

_INTERNAL = {"_ID", "_LABEL", "_SRC", "_DST"}


def plain(value: Any) -> Any:
    """Convert one value of a result."""
    match value:
        case {"_NODES": nodes, "_RELS": relationships}:
            # A variable-length relationship lists only the nodes between its ends. Neo4j gives a list for it.
            if len(nodes) < len(relationships) or not nodes:
                return plain(relationships)
            return answers.path(plain(nodes), plain(relationships))
        case {"_LABEL": str(label), "_ID": _}:
            properties = {name: plain(item) for name, item in value.items() if name not in _INTERNAL}
            return answers.relationship(label, properties) if "_SRC" in value else answers.node([label], properties)
        case timedelta():
            return answers.duration(0, value.days, value.seconds + value.microseconds / 1e6)
    return answers.json_value(value, plain)
