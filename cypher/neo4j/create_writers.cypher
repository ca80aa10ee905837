// Give each of a load's writers a node to lock. The write waits for whatever batch an earlier load has under way.
UNWIND range(0, $writers - 1) AS number
MERGE (writer:TermweaveWriter {workspace_id: $id, number: number})
SET writer.lock = true
REMOVE writer.lock
