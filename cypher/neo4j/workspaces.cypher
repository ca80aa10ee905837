// Every graph in the database, with its size.
MATCH (state:TermweaveWorkspace)
RETURN state.name AS name, state.workspace_id AS id,
       COUNT { (:Document {workspace: state.name}) } AS documents,
       COUNT { (:Term {workspace: state.name}) } AS terms,
       COUNT { (:Expansion {workspace: state.name}) } AS expansions,
       state.build IS NOT NULL AND state.partial IS NULL AS whole,
       state.loaded AS loaded
ORDER BY name
