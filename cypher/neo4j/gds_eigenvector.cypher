// Only `mutate` gives both the scores and whether they converged. It changes the projection, not the database.
CALL gds.eigenvector.mutate($graph, {
  relationshipWeightProperty: 'weight', mutateProperty: 'score', tolerance: $tolerance, maxIterations: $iterations
})
YIELD didConverge
RETURN didConverge
