// Move to the next odd number, whether or not a killed writer left it odd.
MATCH (version:TermweaveVersion {workspace_id: $id})
SET version.counter = version.counter + 1 + version.counter % 2
