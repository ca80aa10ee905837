// Set properties on the nodes of one kind that the rows name. The hint keeps a plan made on an empty database from
// scanning for every row.
UNWIND $rows AS row
MATCH (n:<<label>> {<<key>>: row.key})
USING INDEX n:<<label>>(<<key>>)
WHERE n.termweave_key = $workspace + '/' + row.key AND n.workspace = $workspace
SET n += row.properties
