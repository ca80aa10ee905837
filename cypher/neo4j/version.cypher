// Odd while a change to the graph is being committed. It is on its own node because the state node is locked then.
MATCH (version:TermweaveVersion {workspace_id: $id})
RETURN version.counter AS counter
