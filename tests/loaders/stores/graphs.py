"""Small graphs for the stores' tests."""

import hashlib
import random
from dataclasses import replace
from datetime import datetime
from itertools import combinations

import networkx as nx
import polars as pl

from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.overlay import PARTS, Overlay
from termweave.loaders.stores.schema import (
    AUTHOR,
    DOCUMENT,
    EDGE_KINDS,
    EXPANSION,
    IDENTIFIER,
    NODE_KINDS,
    SAVED_EDGE_KINDS,
    TERM,
)
from termweave.loaders.stores.server.marks import NODE_MARKS
from termweave.loaders.stores.statements import Statements

HOME = Home("host", "path", "inode")
HOSTILE = ["it's", 'say "hi"', "a,b\r\nc", "back\\slash\\", "नमस्ते 🙂", "$workspace", "NULL", "[1,2]", "}) // `"]


def graph(edges, *, texts=None, similar=(), documents=(), mentions=(), contains=(), posts=()):
    """Tables from (text, text, weight) edges. The others name their ends by text and hash.

    Each of `posts` is a hash, an author, a source, a number of copies and a date.
    """
    texts = texts or sorted({text for edge in edges for text in edge[:2]})
    row = {text: index for index, text in enumerate(texts)}
    document_row = {document["hash"]: index for index, document in enumerate(documents)}
    ends = {"source": pl.UInt32, "target": pl.UInt32}

    def table(rows, schema):
        return pl.DataFrame(sorted(rows), schema=schema, orient="row").lazy()

    def numbered(names):
        return {name: index for index, name in enumerate(sorted(set(names)))}

    def origins(rows):
        return pl.DataFrame(
            [(name, 1 + index, 2 + index) for name, index in rows.items()], AUTHOR.properties, orient="row"
        )

    identifiers = numbered(text for _, text, _ in contains)
    authors, sources = numbered(post[1] for post in posts), numbered(post[2] for post in posts)
    posted = {**ends, "copies": pl.UInt32, "first": pl.Datetime("us")}
    return GraphTables(
        identifiers=pl.DataFrame(
            [(text, "domain", 1 + index % 4) for text, index in identifiers.items()],
            IDENTIFIER.properties,
            orient="row",
        ),
        contains=table(
            [(document_row[a], identifiers[b], count) for a, b, count in contains], {**ends, "count": pl.Int32}
        ),
        authors=origins(authors),
        wrote=table([(authors[author], document_row[key], *rest) for key, author, _, *rest in posts], posted),
        sources=origins(sources),
        found_in=table([(document_row[key], sources[source], *rest) for key, _, source, *rest in posts], posted),
        build=hashlib.sha256(repr((edges, texts, similar, documents, mentions, contains, posts)).encode()).hexdigest()[
            :16
        ],
        terms=pl.DataFrame(
            [(text, 10 + index, 1 + index, index / 4, 1 / (1 + index // 2), index % 3) for text, index in row.items()],
            schema=TERM.properties,
            orient="row",
        ),
        documents=pl.DataFrame(list(documents), schema=DOCUMENT.properties),
        co_occurs=table(
            [(*sorted((row[a], row[b])), weight, (weight * 7 % 10 - 2) / 8) for a, b, weight in edges],
            {**ends, "weight": pl.UInt32, "npmi": pl.Float32},
        ),
        similar_to=table([(row[a], row[b], value) for a, b, value in similar], {**ends, "similarity": pl.Float64}),
        mentions=table([(document_row[a], row[b], count) for a, b, count in mentions], {**ends, "count": pl.Int32}),
    )


def document(key, **fields):
    return {**dict.fromkeys(DOCUMENT.properties), "hash": key, "id": key, "ids": [key], "labels": [], **fields}


def sample(seed=0, size=12):
    """A random graph with every kind of node and edge, and hostile text in every field."""
    draw = random.Random(seed)
    texts = [*HOSTILE, *(f"term{index}" for index in range(size))]
    dates = [None, datetime(2020, 1, 2, 3, 4, 5), datetime(1901, 1, 1, 0, 0, 0, 5), datetime(1, 1, 1)]
    documents = [
        document(
            f"h{index}", id=f"id{index // 2}", ids=[text, ""], title=text, source="", date=dates[index % 4], label=text
        )
        for index, text in enumerate(HOSTILE)
    ]
    for index, each in enumerate(documents):
        each |= {"labels": HOSTILE[index % 3 : 2], "author": HOSTILE[index % 4], "original": f"id{index % 6}"}
    documents.append(document("long", id="🙂" * 1000, author="a" * 20_000, labels=HOSTILE, original="long"))
    return graph(
        [(a, b, draw.randint(1, 9)) for a, b in combinations(texts, 2) if draw.random() < 0.5],
        texts=texts,
        similar=[(a, b, draw.randint(1, 8) / 8) for a in texts for b in draw.sample(texts, 4) if a != b],
        documents=documents,
        mentions=[(each["hash"], text, draw.randint(1, 4)) for each in documents for text in draw.sample(texts, 14)],
        contains=[(each["hash"], text, draw.randint(1, 4)) for each in documents for text in draw.sample(HOSTILE, 5)],
        posts=[
            (each["hash"], author, source, draw.randint(1, 3), draw.choice(dates))
            for each in documents
            for author, source in zip(draw.sample(HOSTILE[:5], 3), draw.sample(HOSTILE[2:], 3), strict=True)
        ],
    )


def overlay(version="1", statements=(), **tables):
    """An overlay from rows, given as tuples."""
    frames = {name: pl.DataFrame(rows, getattr(Overlay(), name).schema, orient="row") for name, rows in tables.items()}
    return Overlay(dict.fromkeys(PARTS, version), statements=Statements.of(statements), **frames)


def overlaid(tables):
    """`sample()` with saved expansions, predictions and structure scores."""
    texts = tables.terms["text"].to_list()
    found = [
        ("it's", text, rank, 1 / rank, f'"{text}"', 1 + rank // 3, texts[rank // 3])
        for rank, text in enumerate(texts[3:11], 1)
    ]
    found += [("other", text, rank, 0.5, text, 1, "seed") for rank, text in enumerate(texts[12:5:-1], 1)]
    changes = overlay(
        expansions=[
            ("it's", HOSTILE[:2], "auto", HOSTILE, "2024-01-02T03:04:05"),
            ("other", ["seed"], "2", [], ""),
            ("empty", [], "1", [], ""),
        ],
        found=found,
        judged_terms=[("it's", text, index % 2 == 0, text, "2024", False) for index, text in enumerate(texts[:3])],
        judged_documents=[("it's", f"h{index}", index > 1, "analyst", f"202{index}", index == 2) for index in range(4)],
        predictions=[(f"h{index}", HOSTILE[index % 2], index / 16) for index in range(7)],
        structure=[(text, f"name {index % 3}", index / 64, None) for index, text in enumerate(texts)],
    )
    return replace(tables, overlay=changes)


def to_networkx(tables):
    texts = tables.terms["text"]
    network = nx.Graph()
    network.add_nodes_from(texts)
    for source, target, weight, npmi in tables.co_occurs.collect().rows():
        network.add_edge(texts[source], texts[target], weight=weight, npmi=npmi)
    return network


def reference_scores(tables, without=()):
    network = to_networkx(tables)
    network.remove_nodes_from(without)
    return nx.eigenvector_centrality(network, weight="weight", tol=1e-13, max_iter=100_000)


def expected(tables):
    """What `contents` should give."""

    def plain(value):
        return value.isoformat() if isinstance(value, datetime) else value

    more, nodes = tables.overlay, {}
    for kind in NODE_KINDS:
        added = {row[kind.key]: row for row in getattr(more, kind.overlay).to_dicts()} if kind.overlay else {}
        rows = (row | added.get(row[kind.key], {}) for row in getattr(tables, kind.table).to_dicts())
        nodes[kind.label] = {row[kind.key]: {k: plain(v) for k, v in row.items() if v is not None} for row in rows}
    nodes["Expansion"] = {row["name"]: row | {"termweave": True} for row in more.expansions.to_dicts()}
    edges = []
    for kind in EDGE_KINDS:
        sources, targets = list(nodes[kind.source.label]), list(nodes[kind.target.label])
        rows = getattr(tables, kind.table).collect().rows()
        edges += [(kind.type, sources[a], targets[b], *map(plain, values)) for a, b, *values in rows]
    for kind in SAVED_EDGE_KINDS:
        edges += [(kind.type, *row) for row in getattr(more, kind.table).rows() if row[1] in nodes[kind.target.label]]
    return nodes | {"edges": sorted(edges, key=repr)}


def contents(store):
    """Everything that a store shows of its workspace."""

    def rows(cypher):
        return [tuple(row.values()) for row in store.query(cypher, {}, timeout=30, trusted=True)]

    def nodes(kind):
        found = [node["properties"] for (node,) in rows(f"MATCH (n:{kind.label} {{workspace: $workspace}}) RETURN n")]
        assert len({each[kind.key] for each in found}) == len(found)
        return {each[kind.key]: {k: v for k, v in each.items() if k not in {"workspace", "build"}} for each in found}

    def edges(kind):
        pattern = f"(a:{kind.source.label} {{workspace: $workspace}})-[r:{kind.type}]->(b:{kind.target.label})"
        values = ", ".join(f"r.{name}" for name in kind.properties)
        return [
            (kind.type, *row)
            for row in rows(f"MATCH {pattern} RETURN a.{kind.source.key}, b.{kind.target.key}, {values}")
        ]

    found = [edge for kind in (*EDGE_KINDS, *SAVED_EDGE_KINDS) for edge in edges(kind)]
    return {kind.label: nodes(kind) for kind in (*NODE_KINDS, EXPANSION)} | {"edges": sorted(found, key=repr)}


def labels(analyst):
    """How many of the workspace's nodes have each label."""
    return dict(analyst("MATCH (n {workspace: $w}) UNWIND labels(n) AS label RETURN label, count(*)"))


def former(analyst, label):
    """The properties of the former nodes of one kind, less the marks."""
    rows = analyst(f"MATCH (n:Former{label} {{workspace: $w}}) RETURN properties(n)")
    return [{k: v for k, v in held.items() if k not in NODE_MARKS} for (held,) in rows]
