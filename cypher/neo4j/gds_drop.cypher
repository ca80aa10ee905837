// Free the projection's memory, if it was made.
CALL gds.graph.drop($graph, false)
YIELD graphName
RETURN graphName
