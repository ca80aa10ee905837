// Put back the properties and the mark of some nodes whose keys are those that we wrote.
UNWIND $rows AS row
MATCH (n) WHERE id(n) = row.node
SET n += row.properties, n.termweave_id = id(n)
