// Create edges from parallel lists. $source and $target are positions in $nodes, the batch's sorted internal ids, so
// each node is looked up once. Neo4j reuses the ids of deleted nodes: unless all are still ours, nothing is created.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
WITH n ORDER BY node
WITH collect(CASE WHEN n:TermweaveStaged AND n.workspace = $workspace THEN n END) AS nodes
WHERE size(nodes) = size($nodes)
UNWIND range(0, size($source) - 1) AS i
WITH nodes[$source[i]] AS a, nodes[$target[i]] AS b, i
CREATE (a)-[r:<<type>> {<<properties>>, termweave: true}]->(b)
SET r.termweave_id = id(r)
