// Move the edges of each former node to the one that $moves gives for it. One of ours gets the mark of its new ends.
UNWIND keys($moves) AS node
MATCH (n) WHERE elementId(n) = node
MATCH (n)-[old]-()
WITH DISTINCT old
WITH old, type(old) AS type, properties(old) AS values, startNode(old) AS source, endNode(old) AS target
WITH *, type STARTS WITH 'FORMER_' AND values.termweave_id = source.termweave_id - target.termweave_id AS ours
DELETE old
WITH type, values, ours, elementId(source) AS source, elementId(target) AS target
MATCH (a) WHERE elementId(a) = coalesce($moves[source], source)
MATCH (b) WHERE elementId(b) = coalesce($moves[target], target)
CREATE (a)-[new:$(type)]->(b)
SET new = values
SET new += CASE WHEN ours THEN {termweave_id: a.termweave_id - b.termweave_id} ELSE {} END
