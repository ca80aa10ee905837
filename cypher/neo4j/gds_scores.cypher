// Read the scores out of the projection.
CALL gds.graph.nodeProperty.stream($graph, 'score')
YIELD nodeId, propertyValue
RETURN nodeId, propertyValue
