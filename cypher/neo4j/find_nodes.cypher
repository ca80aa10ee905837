// Our live nodes of one kind that have these keys. The hint keeps a plan made on an empty database from scanning.
UNWIND $keys AS key
MATCH (n:<<label>> {<<key>>: key})
USING INDEX n:<<label>>(<<key>>)
WHERE n.termweave_key = $workspace + '/' + key AND n.workspace = $workspace
RETURN key, elementId(n) AS node, n.termweave_id AS mark
