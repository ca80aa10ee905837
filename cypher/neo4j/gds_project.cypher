// Project the co-occurrence edges between the terms that $rows numbers, in both directions. GDS divides each weight by
// its sender's total, which would turn the result into weighted degree. So every term gets one more edge, to a sink
// that is not stored, and that brings all totals up to the largest. Equal divisors leave the eigenvector as it is.
UNWIND keys($rows) AS node
MATCH (a) WHERE elementId(a) = node
MATCH (a)-[r:CO_OCCURS]-(b)
WITH $rows[node] AS source, $rows[elementId(b)] AS target, r.weight AS weight
WHERE weight > 0 AND source <> target
WITH source, collect(target) AS targets, collect(weight) AS weights, sum(weight) AS strength
WITH collect([source, targets, weights, strength]) AS rows, max(strength) AS largest
UNWIND rows AS row
WITH row[0] AS source, row[1] + $sink AS targets, row[2] + (largest - row[3]) AS weights
UNWIND range(0, size(targets) - 1) AS i
WITH gds.graph.project($graph, source, targets[i], {relationshipProperties: {weight: toFloat(weights[i])}}) AS graph
RETURN graph.nodeCount AS nodes
