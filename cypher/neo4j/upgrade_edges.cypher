// Mark the edges that graph format 1 wrote from some nodes. It wrote one of a type between two: the rest are copies.
UNWIND $nodes AS node
MATCH (a) WHERE elementId(a) = node
MATCH (a)-[r {termweave: true}]->(b)
WHERE type(r) IN $types AND b.termweave_key STARTS WITH $workspace + '/'
WITH a, b, type(r) AS type, min(r) AS r
SET r.termweave_id = a.termweave_id - b.termweave_id
