// Change some of our nodes' values, and bring back those that were former. Neo4j reuses the ids of deleted nodes, so
// each must still have its mark.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.node AND n.termweave_key = row.mark
REMOVE n:<<former>>
SET n:<<label>>, n += row.values
RETURN count(n) AS done
