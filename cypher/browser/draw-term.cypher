// Draw a term, its strongest associates and the ties among them.
// $term: str - the term, as the graph spells it
MATCH (t:Term {workspace: $workspace, text: $term})-[r:CO_OCCURS]-(n:Term)
WHERE r.weight >= 3 AND NOT n:Excluded
WITH t, n ORDER BY r.npmi DESC, r.weight DESC LIMIT 20
WITH t, collect(n) + t AS terms
UNWIND terms AS a
MATCH path = (a)-[r:CO_OCCURS]->(b)
WHERE b IN terms AND (t IN [a, b] OR r.npmi > 0.2)
RETURN path
