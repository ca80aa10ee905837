// The co-occurrence edges between the terms that $rows numbers, by element id. A row per term is some 30 times as fast
// to export as a row per edge.
UNWIND keys($rows) AS node
MATCH (a) WHERE elementId(a) = node
MATCH (a)-[r:CO_OCCURS]->(b)
WITH node, r.weight AS weight, $rows[elementId(b)] AS target
WHERE weight > 0 AND target IS NOT NULL
RETURN $rows[node] AS source, collect(target) AS targets, collect(weight) AS weights
