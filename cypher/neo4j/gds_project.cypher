// Project the co-occurrence edges among $nodes in both directions. GDS divides each weight by its sender's total, which
// would turn the result into weighted degree. So every term gets one more edge, to a sink that is not stored, and
// that brings all totals up to the largest. Equal divisors leave the eigenvector as it is.
UNWIND $nodes AS node
MATCH (a) WHERE id(a) = node
MATCH (a)-[r:CO_OCCURS]-(b)
WHERE r.weight > 0 AND a <> b AND id(b) IN $nodes
WITH id(a) AS source, collect(id(b)) AS targets, collect(r.weight) AS weights, sum(r.weight) AS strength
WITH collect([source, targets, weights, strength]) AS rows, max(strength) AS largest
UNWIND rows AS row
WITH row[0] AS source, row[1] + $sink AS targets, row[2] + (largest - row[3]) AS weights
UNWIND range(0, size(targets) - 1) AS i
WITH gds.graph.project($graph, source, targets[i], {relationshipProperties: {weight: toFloat(weights[i])}}) AS graph
RETURN graph.nodeCount AS nodes
