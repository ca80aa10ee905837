// Forget the workspace, and free its name.
MATCH (state:TermweaveWorkspace {workspace_id: $id}), (version:TermweaveVersion {workspace_id: $id})
DETACH DELETE state, version
