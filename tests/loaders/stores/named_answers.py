"""The rows of each named query on `TABLES`, computed in Python. A function has its query's name."""

from collections import Counter
from itertools import combinations, pairwise

import networkx as nx

from .graphs import expected, overlaid, sample, to_networkx

TABLES = overlaid(sample())
TERM, OTHER = "it's", "term3"
NETWORK, CONTENTS = to_networkx(TABLES), expected(TABLES)
TERMS, DOCUMENTS = CONTENTS["Term"], CONTENTS["Document"]
MENTIONS = {edge[1:3]: edge[3] for edge in CONTENTS["edges"] if edge[0] == "MENTIONS"}
SPECIAL = {
    "paths": {"other": "term7"},
    "code-words": {"term": "term3"},
    "shared-identifiers": {"max_authors": 5},
    "shared-identifiers-sources": {"max_sources": 6},
}
"""Values for which these queries have several rows."""


def by(score, rows):
    return sorted(rows, key=lambda row: (-row[score], row.get("term"), row.get("id"), row.get("hash")))


def by_npmi(rows):
    return sorted(rows, key=lambda row: (-row["npmi"], -row["weight"], row["term"], row.get("other")))


def top_terms():
    fields = ("eigenvector", "frequency", "documents")
    return by("eigenvector", ({"term": text} | {k: row[k] for k in fields} for text, row in CONTENTS["Term"].items()))


def neighbours():
    return by("weight", ({"term": text, **edge} for text, edge in NETWORK[TERM].items()))


def associates():
    return by_npmi(row for row in neighbours() if row["weight"] >= 3 and row["npmi"] > 0)


def similar():
    edges = (edge for edge in CONTENTS["edges"] if edge[:2] == ("SIMILAR_TO", TERM))
    return by("similarity", ({"term": text, "similarity": value} for _, _, text, value in edges))


def shared_neighbours():
    shared = (
        (n, NETWORK[TERM][n]["weight"], NETWORK[OTHER][n]["weight"]) for n in NETWORK[TERM] if n in NETWORK[OTHER]
    )
    return by("weight", ({"term": n, "weight": min(a, b), "term_weight": a, "other_weight": b} for n, a, b in shared))


def edge_documents():
    rows = [
        {name: fields.get(name) for name in ("id", "title", "date", "hash")}
        | {"mentions": min(a, b), "term_count": a, "other_count": b}
        for key, fields in CONTENTS["Document"].items()
        if (a := MENTIONS.get((key, TERM))) and (b := MENTIONS.get((key, OTHER)))
    ]
    return by("mentions", rows)


def paths(other=SPECIAL["paths"]["other"], without=()):
    strong = nx.Graph((a, b, e) for a, b, e in NETWORK.edges(data=True) if e["npmi"] >= 0.2 and e["weight"] >= 2)
    strong.remove_nodes_from(without)
    rows = (
        {"path": " > ".join(path), "weakest": min(strong[a][b]["npmi"] for a, b in pairwise(path))}
        for path in nx.all_shortest_paths(strong, TERM, other)
    )
    return sorted(rows, key=lambda row: (-row["weakest"], row["path"]))


def communities():
    sizes = Counter((row["community"], row["community_name"]) for row in TERMS.values())
    return by("size", ({"community": key, "name": name, "size": size} for (key, name), size in sorted(sizes.items())))


def community_terms():
    fields = ("tfidf", "documents", "community")
    members = (text for text, row in TERMS.items() if row["community"] == TERMS[TERM]["community"])
    return by("tfidf", ({"term": text} | {name: TERMS[text][name] for name in fields} for text in members))


def bridges():
    rows = (
        {"term": a, "other": b, "npmi": npmi, "weight": weight}
        | {"community": TERMS[a]["community_name"], "other_community": TERMS[b]["community_name"]}
        for _, a, b, weight, npmi in (edge for edge in CONTENTS["edges"] if edge[0] == "CO_OCCURS")
        if weight >= 5 and npmi > 0 and TERMS[a]["community"] != TERMS[b]["community"]
    )
    return by_npmi(rows)


def bridge_terms():
    rows = []
    for text in NETWORK:
        near = (
            TERMS[n]["community"] for n, edge in NETWORK[text].items() if edge["weight"] >= 5 and edge["npmi"] >= 0.2
        )
        if others := [community for community in near if community != TERMS[text]["community"]]:
            rows.append({"term": text, "edges": len(others), "communities": len(set(others))})
    return sorted(rows, key=lambda row: (-row["communities"], -row["edges"], row["term"]))


def label_terms():
    labelled = {key: row["original"] for key, row in DOCUMENTS.items() if TERM in row["labels"]}
    rows = []
    for text, term in TERMS.items():
        count = len({original for key, original in labelled.items() if (key, text) in MENTIONS})
        p, q = count / len(set(labelled.values())), term["documents"] / len({d["original"] for d in DOCUMENTS.values()})
        if count >= 2 and p > q:
            rows.append({"term": text, "score": (p - q) * p / q, "documents": count})
    return by("score", rows)


def code_words(term=SPECIAL["code-words"]["term"]):
    best = {}
    for _, a, b, value in (edge for edge in CONTENTS["edges"] if edge[0] == "SIMILAR_TO"):
        if term in (a, b) and not NETWORK.has_edge(a, b):
            other = a if b == term else b
            best[other] = max(value, best.get(other, 0))
    return by("similarity", ({"term": n, "documents": TERMS[n]["documents"], "similarity": s} for n, s in best.items()))


def expansions():
    rows = (row | {"queries": len(row["queries"])} for row in TABLES.overlay.expansions.sort("name").to_dicts())
    return sorted(rows, key=lambda row: row["created"], reverse=True)


def expansion_tree():
    return TABLES.overlay.found.filter(name=TERM).drop("name").sort("depth", "rank").to_dicts()


def expansion_overlap():
    found = TABLES.overlay.found.sort("rank").to_dicts()
    return [
        {"term": ours["term"], "rank": ours["rank"], "other": theirs["name"], "other_rank": theirs["rank"]}
        for ours in found
        for theirs in found
        if ours["name"] == TERM != theirs["name"] and ours["term"] == theirs["term"]
    ]


def term_documents():
    fields = ("id", "title", "date", "hash")
    held = ((key, count) for (key, text), count in MENTIONS.items() if text == TERM)
    return by("mentions", ({name: DOCUMENTS[key].get(name) for name in fields} | {"mentions": n} for key, n in held))


def term_authors():
    counts = {}
    for author, key, *_ in edges_of("WROTE"):
        if (key, TERM) in MENTIONS:
            counts.setdefault(author, []).append(MENTIONS[key, TERM])
    rows = ({"author": author, "documents": len(each), "mentions": sum(each)} for author, each in counts.items())
    return sorted(rows, key=lambda row: (-row["documents"], -row["mentions"], row["author"]))


def edges_of(kind):
    return [edge[1:] for edge in CONTENTS["edges"] if edge[0] == kind]


def details(key, *names):
    return {name: DOCUMENTS[key].get(name) for name in ("id", "hash", *names)}


def holders(kind):
    """How often each document mentions or contains `TERM`."""
    return {key: count for key, text, count in edges_of(kind) if text == TERM}


def posts_by(column, documents):
    """The posts of some documents, added up for each author or source."""
    posts = edges_of("WROTE") if column == "author" else [(b, a, *rest) for a, b, *rest in edges_of("FOUND_IN")]
    groups = {}
    for name, key, copies, first in posts:
        if key in documents:
            groups.setdefault(name, []).append((copies, first))
    return [
        {column: name, "documents": len(each), "posts": sum(copies for copies, _ in each)}
        | {"first": min((first for _, first in each if first), default=None)}
        for name, each in sorted(groups.items())
    ]


def earliest_first(date, rows):
    return sorted(rows, key=lambda row: (not row[date], row[date], row.get("source"), row.get("id"), row.get("hash")))


def identifier_authors():
    return by("posts", posts_by("author", holders("CONTAINS")))


def identifier_documents():
    rows = (details(key, "title", "author", "date") | {"mentions": n} for key, n in holders("CONTAINS").items())
    return by("mentions", rows)


def identifier_spread():
    return earliest_first("first", posts_by("source", holders("CONTAINS")))


def term_spread():
    return earliest_first("first", posts_by("source", holders("MENTIONS")))


def term_origin():
    posts = (post for post in edges_of("FOUND_IN") if post[0] in holders("MENTIONS") and post[3])
    return earliest_first(
        "date", (details(key, "title") | {"source": name, "date": date} for key, name, _, date in posts)
    )


def author_documents():
    posts = (post for post in edges_of("WROTE") if post[0] == TERM)
    return earliest_first("date", (details(key, "title") | {"date": date, "posts": n} for _, key, n, date in posts))


def author_identifiers():
    written = {row["hash"] for row in author_documents()}
    counts = Counter(text for key, text, _ in edges_of("CONTAINS") if key in written)
    rows = (
        {"identifier": text, "kind": "domain", "documents": n, "in_corpus": CONTENTS["Identifier"][text]["documents"]}
        for text, n in counts.items()
    )
    return sorted(rows, key=lambda row: (-row["documents"], row["in_corpus"], row["identifier"]))


def shared_identifiers(column="author", most=SPECIAL["shared-identifiers"]["max_authors"]):
    shared = {}
    for text in CONTENTS["Identifier"]:
        posts = posts_by(column, {key for key, held, _ in edges_of("CONTAINS") if held == text})
        for pair in combinations([row[column] for row in posts], 2) if len(posts) <= most else ():
            shared.setdefault(pair, []).append(text)
    rows = (
        {column: a, "other": b, "identifiers": len(each), "example": min(each)}
        for (a, b), each in sorted(shared.items())
    )
    return by("identifiers", rows)


def shared_identifiers_sources():
    return shared_identifiers("source", SPECIAL["shared-identifiers-sources"]["max_sources"])


def verdicts():
    rows = TABLES.overlay.judged_documents.filter(name=TERM).sort("time", descending=True)
    return [details(row.pop("subject")) | row for row in rows.drop("name").to_dicts()]


def document_terms():
    held = ((text, count) for (key, text), count in MENTIONS.items() if TERM in DOCUMENTS[key]["ids"])
    rows = ({"term": text, "documents": TERMS[text]["documents"], "mentions": count} for text, count in held)
    return sorted(rows, key=lambda row: (-row["mentions"], row["documents"], row["term"]))


def reposts():
    groups = {}
    for row in DOCUMENTS.values():
        groups.setdefault(row["original"], []).append(len(row["ids"]))
    rows = ({"id": key, "copies": sum(each), "versions": len(each)} for key, each in groups.items() if sum(each) > 1)
    return by("copies", rows)


def predicted_documents():
    fields = ("id", "title", "confidence", "label", "hash")
    return by("confidence", ({k: row[k] for k in fields} for row in DOCUMENTS.values() if row.get("predicted") == TERM))
