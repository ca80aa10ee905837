// The records of a workspace's graph and of its copies' graphs. The counter is odd while a change is being committed.
// It is on its own node because the record is locked then.
MATCH (state:TermweaveWorkspace)
WHERE $lineage IN [state.workspace_id, state.lineage]
OPTIONAL MATCH (version:TermweaveVersion {workspace_id: state.workspace_id})
RETURN state {.*, counter: version.counter} AS state
ORDER BY state.workspace_id
