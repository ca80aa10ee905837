// Change the workspace's record. A null removes a property.
MATCH (state:TermweaveWorkspace {workspace_id: $id})
SET state += $changes
