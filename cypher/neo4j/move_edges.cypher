// Replace each edge by one between the heirs of its ends, less the properties in `drop`. Without both, it is deleted.
UNWIND $moves AS move
MATCH ()-[old]->() WHERE elementId(old) = move.edge
WITH move, old, properties(old) AS values
DELETE old
WITH move, values
MATCH (a) WHERE elementId(a) = move.source
MATCH (b) WHERE elementId(b) = move.target
CREATE (a)-[new:$(move.type)]->(b)
SET new = values
FOREACH (key IN move.drop | REMOVE new[key])
