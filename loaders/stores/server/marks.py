"""The properties that tell termweave's nodes and edges from analysts' own, and from their copies of ours.

A node holds its workspace and key again in `termweave_key`, and a checksum of that in `termweave_id`. An edge's
`termweave_id` is its source's less its target's. A copy with another key, or between other ends, no longer fits its
marks. They depend on nothing of the database's, so they outlast a dump, an import and a change of store format.
"""

import zlib

import polars as pl

from termweave.loaders.stores import schema
from termweave.loaders.stores.schema import OURS, NodeKind

KEY_MARK, ID_MARK = "termweave_key", "termweave_id"
CHECKSUMS = 2**32
"""How many values a node's `termweave_id` can take. Two nodes may share one."""
NODE_MARKS = ["workspace", OURS, KEY_MARK, ID_MARK]
"""What a former node keeps of ours, besides its key."""

ALL_NODE_KINDS = (*schema.NODE_KINDS, schema.EXPANSION)
ALL_EDGE_KINDS = (*schema.EDGE_KINDS, *schema.SAVED_EDGE_KINDS)
EDGE_KEYS = {kind.type: [*kind.properties, OURS, ID_MARK] for kind in ALL_EDGE_KINDS}
EDGE_KEYS |= {f"FORMER_{kind.type}": [OURS, ID_MARK] for kind in ALL_EDGE_KINDS}
"""Our own properties on each of our types. Any other is an analyst's."""


def marked(nodes: pl.DataFrame, key: str, workspace: str) -> pl.DataFrame:
    """Add their marks to some nodes' properties."""
    keys = (f"{workspace}/" + nodes[key]).alias(KEY_MARK)
    return nodes.with_columns(keys, pl.Series(ID_MARK, [checksum(text) for text in keys], pl.Int64))


def checksum(mark: str) -> int:
    """The `termweave_id` of the node that has this `termweave_key`."""
    return zlib.crc32(mark.encode())


def values_of(kind: NodeKind) -> list[str]:
    """Our properties on a live node that a former one lacks."""
    return [name for name in (*kind.properties, *kind.overlaid, "build") if name != kind.key]


def keys_of(kind: NodeKind) -> list[str]:
    """All our properties on a node. Any other is an analyst's."""
    return [kind.key, *values_of(kind), *NODE_MARKS]


def parts(kind: NodeKind) -> dict[str, str]:
    """The placeholders of a statement about one kind of node."""
    return {"label": kind.label, "key": kind.key, "former": kind.former}
