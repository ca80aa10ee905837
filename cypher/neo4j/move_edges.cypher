// Replace each edge by one between the replacements of its ends, less the properties in `drop`. Without both, it is
// deleted. Neo4j reuses ids, so an analyst's copy of our edge may get the id that it copied, and must then lose it.
UNWIND $moves AS move
MATCH ()-[old]->() WHERE elementId(old) = move.edge
WITH move, old, properties(old) AS values
DELETE old
WITH move, values
MATCH (a) WHERE elementId(a) = move.source
MATCH (b) WHERE elementId(b) = move.target
CREATE (a)-[new:$(move.type)]->(b)
SET new = values
SET new.termweave_id = CASE WHEN move.marked THEN id(new) ELSE nullIf(values.termweave_id, id(new)) END
FOREACH (key IN move.drop | REMOVE new[key])
