// Whose graph the file holds, and which build.
MATCH (state:TermweaveWorkspace)
RETURN state.name AS name, state.build AS build
