"""Draw the nodes, relationships and paths that a Cypher result holds."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import polars as pl

from termweave.loaders.stores.answers import reference
from termweave.service.analysis.network import Network
from termweave.service.report.layout import arrange

MOST_NODES = 150
_CAPTIONS = ("text", "name", "title", "id")
"""A node is shown by the first of these properties that it has."""
_KINDS = ("Term", "Document", "Identifier", "Author", "Source", "Expansion")
"""These labels keep their colours from one drawing to the next. All others share the next."""


def draw_result(rows: Sequence[Mapping[str, Any]], width: int, height: int) -> dict[str, Any]:
    """Return placed `nodes` with their `labels` and `properties`, `edges`, and how many nodes were `left_out`."""
    nodes: dict[str, dict[str, Any]] = {}
    edges: dict[tuple[str, str, str], Any] = {}
    for value in _values(list(rows)):
        match value:
            case {"labels": list(), "properties": dict()}:
                nodes.setdefault(_name(value), value)
            case {"type": str(kind), "start": dict(start), "end": dict(end), "properties": dict(properties)}:
                edges[json.dumps(start), json.dumps(end), kind] = properties
    shown = dict(islice(nodes.items(), MOST_NODES))
    if not shown:
        return {"nodes": [], "edges": [], "left_out": 0}
    ends = [(start, end) for start, end, _ in edges if start in shown and end in shown]
    table = pl.DataFrame(
        {"term": list(shown), "label": [_caption(node) for node in shown.values()]},
    ).with_columns(community=0, community_name=pl.lit(""), documents=1)
    links = pl.DataFrame(ends, {"source": pl.String, "target": pl.String}, orient="row")
    placed = arrange(Network(table, links), width, height).nodes.select(
        "term", "label", "font", "x", "y", "width", "height"
    )
    drawn = set(placed["term"])
    return {
        "nodes": [box | _described(shown[box["term"]]) for box in placed.to_dicts()],
        "edges": [
            {"source": start, "target": end, "type": kind, "properties": properties}
            for (start, end, kind), properties in edges.items()
            if start in drawn and end in drawn
        ],
        "left_out": len(nodes) - len(drawn),
    }


def _values(result: Any) -> Iterator[Any]:
    """Yield every value, however deep it lies in lists, maps and paths."""
    pending = [result]
    while pending:
        value = pending.pop()
        yield value
        if isinstance(value, list | dict):
            pending += reversed(value if isinstance(value, list) else value.values())


def _name(node: Mapping[str, Any]) -> str:
    return json.dumps(reference(list(map(str, node["labels"])), node["properties"]))


def _caption(node: Mapping[str, Any]) -> str:
    captions = (node["properties"][key] for key in _CAPTIONS if node["properties"].get(key))
    return " ".join(str(next(captions, _described(node)["kind"])).split())


def _described(node: Mapping[str, Any]) -> dict[str, Any]:
    labels = list(map(str, node["labels"]))
    kind = next((kind for kind in _KINDS if kind in labels), ", ".join(labels) or "Node")
    colour = _KINDS.index(kind) if kind in _KINDS else len(_KINDS)
    return {"kind": kind, "colour": colour, "labels": labels, "properties": node["properties"]}
