// Set properties on the nodes of one kind that the rows name.
UNWIND $rows AS row
MATCH (n:<<label>> {workspace: $workspace, build: $build, <<key>>: row.key})
USING INDEX n:<<label>>(workspace, build, <<key>>)
WHERE n.termweave_id = id(n)
SET n += row.properties
