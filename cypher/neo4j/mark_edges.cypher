// Give our edges from some nodes their own id. We write one edge of a type from a node to another: the rest are copies.
UNWIND $nodes AS node
MATCH (a) WHERE id(a) = node
WITH DISTINCT a
MATCH (a)-[r {termweave: true}]->(b)
WHERE type(r) IN $types AND a.termweave_id = id(a) AND b.termweave_id = id(b) AND b.workspace = $workspace
WITH a, b, type(r) AS type, min(r) AS r
SET r.termweave_id = id(r)
