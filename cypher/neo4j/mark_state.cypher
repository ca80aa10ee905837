// Record that the graph's nodes and edges hold their own ids.
MATCH (state:TermweaveWorkspace {workspace_id: $id})
SET state.termweave_id = id(state)
