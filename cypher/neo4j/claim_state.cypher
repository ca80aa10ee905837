// Start a load, taking over from any other. On a first load this fails if another workspace has the name.
MERGE (state:TermweaveWorkspace {workspace_id: $id})
  ON CREATE SET state.name = $name
SET state.loading = $token
MERGE (version:TermweaveVersion {workspace_id: $id})
  ON CREATE SET version.counter = $counter
RETURN state.name AS name
