// Remove the nodes that a load's writers locked.
MATCH (writer:TermweaveWriter {workspace_id: $id})
DETACH DELETE writer
