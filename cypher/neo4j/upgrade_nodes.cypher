// Give some nodes of graph format 1 their marks. What a killed load left over becomes former, for the next to clear.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.node
SET n += row.marks
WITH n WHERE n.termweave_label IS NOT NULL
REMOVE n:TermweaveStaged:TermweaveRetired, n.termweave_label
SET n:<<former>>, n.termweave = true
