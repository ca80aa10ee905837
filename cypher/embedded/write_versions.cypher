// Record which versions the file holds of what changes between builds.
MATCH (state:TermweaveWorkspace)
SET state.versions = $versions
