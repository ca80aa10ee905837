// The write takes the lock of one of a load's writers, until its batch commits.
MATCH (writer:TermweaveWriter {workspace_id: $id, number: $number})
SET writer.lock = true
REMOVE writer.lock
