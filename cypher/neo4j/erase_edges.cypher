// Delete up to $limit of the edges from some of our nodes.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.node AND n.termweave_key = row.mark
MATCH (n)-[r]->()
WITH r LIMIT $limit
DELETE r
RETURN count(r) AS erased
