// The write takes the record's lock, which every writer of this graph holds until it commits.
MATCH (state:TermweaveWorkspace {workspace_id: $id})
SET state.lock = true
REMOVE state.lock
