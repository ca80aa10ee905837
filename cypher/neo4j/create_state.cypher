// Record a new graph, unless another load just has. This fails if another workspace has the name.
MERGE (state:TermweaveWorkspace {workspace_id: $id})
  ON CREATE SET state += $values
MERGE (version:TermweaveVersion {workspace_id: $id})
  ON CREATE SET version.counter = $counter
