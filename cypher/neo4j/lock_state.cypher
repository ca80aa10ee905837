// As state.cypher, but the write takes the node's lock, which every writer of this workspace holds until it commits.
MATCH (state:TermweaveWorkspace {workspace_id: $id})
SET state.lock = true
REMOVE state.lock
RETURN properties(state) AS state
