// The workspace's record: its name, the build in place, and the load under way.
MATCH (state:TermweaveWorkspace {workspace_id: $id})
RETURN properties(state) AS state
