// Whose graph the file holds, which build, and which versions of what changes between builds.
MATCH (state:TermweaveWorkspace)
RETURN state.name AS name, state.build AS build, state.versions AS versions
