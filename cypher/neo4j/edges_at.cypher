// Every edge at some nodes: its other end, whether its mark fits its ends, and how many properties analysts gave it.
// $ours gives the properties of each of our own types.
UNWIND $nodes AS node
MATCH (n) WHERE elementId(n) = node
MATCH (n)-[r]-(other)
WITH r, other, startNode(r).termweave_id AS source, endNode(r).termweave_id AS target, $ours[type(r)] AS ours
WITH r, other, ours, CASE WHEN source IS :: INTEGER AND target IS :: INTEGER THEN source - target END AS mark
RETURN elementId(r) AS edge, type(r) AS type, mark, elementId(other) AS other,
       coalesce(ours IS NOT NULL AND r.termweave_id = mark, false) AS fits,
       size([key IN keys(r) WHERE NOT key IN coalesce(ours, [])]) AS added
