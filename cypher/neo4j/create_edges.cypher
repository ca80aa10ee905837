// Create edges from parallel lists. $source and $target are positions in $nodes, so each node is looked up once.
// Neo4j reuses the ids of deleted nodes: unless all still have their $marks, nothing is created.
UNWIND range(0, size($nodes) - 1) AS at
MATCH (n) WHERE elementId(n) = $nodes[at]
WITH n, at ORDER BY at
WITH collect(CASE WHEN n.termweave_id = $marks[at] THEN n END) AS nodes
WHERE size(nodes) = size($nodes)
UNWIND range(0, size($source) - 1) AS i
WITH nodes[$source[i]] AS a, nodes[$target[i]] AS b, i
CREATE (a)-[:<<type>> {<<properties>>, termweave: true, termweave_id: $marks[$source[i]] - $marks[$target[i]]}]->(b)
RETURN count(*) AS done
