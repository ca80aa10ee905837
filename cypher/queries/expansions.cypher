// The saved expansions, latest first.
// $top: int = 25 - how many expansions
MATCH (e:Expansion {workspace: $workspace, termweave: true})
WHERE e.termweave_key = $workspace + '/' + e.name  // neo4j only
RETURN e.name AS name, e.seeds AS seeds, e.model AS model, coalesce(size(e.queries), 0) AS queries,
       e.created AS created
ORDER BY created DESC, name
LIMIT $top
