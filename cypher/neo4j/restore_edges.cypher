// Give analysts' properties back to our own edges, wherever the build has the edge that they were on.
MATCH (a)-[former:FORMER_<<type>> {termweave: true}]->(b)
WITH DISTINCT a, former, b
WHERE a.workspace = $workspace
MATCH (a)-[edge:<<type>> {termweave: true}]-<<arrow>>(b)
SET edge += properties(former)
DELETE former
