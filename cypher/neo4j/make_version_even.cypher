// Run under the state node's lock, which proves that no commit is under way.
MATCH (version:TermweaveVersion {workspace_id: $id})
SET version.counter = version.counter + version.counter % 2
