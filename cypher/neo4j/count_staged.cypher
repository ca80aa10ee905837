// How many nodes and edges are staged. Degrees are stored, so no edge is read.
MATCH (n:TermweaveStaged {workspace: $workspace})
RETURN count(n) AS nodes, sum(COUNT { (n)-->() }) AS edges
