// Delete some staged or retired nodes.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
DETACH DELETE CASE WHEN n:<<label>> AND n.workspace = $workspace THEN n END
