// Change the values of some of our edges. Neo4j reuses the ids of deleted edges, so each must still have its mark.
UNWIND range(0, size($edge) - 1) AS i
MATCH ()-[r]->() WHERE elementId(r) = $edge[i] AND r.termweave_id = $termweave_id[i]
SET r += {<<properties>>}
RETURN count(r) AS done
