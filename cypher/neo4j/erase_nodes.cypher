// Delete some of our nodes, with all that is on them.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.node AND n.termweave_key = row.mark
DETACH DELETE n
