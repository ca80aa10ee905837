// Take our mark off some edges that analysts copied beside the originals, so that no later load takes them for ours.
UNWIND range(0, size($edge) - 1) AS i
MATCH ()-[r]->() WHERE elementId(r) = $edge[i] AND r.termweave_id = $termweave_id[i]
REMOVE r.termweave_id
