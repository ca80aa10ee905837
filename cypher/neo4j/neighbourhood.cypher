// A term and its $top strongest neighbours, each with its co-occurrence edges to the others.
MATCH (t:Term {workspace: $workspace, build: $build, text: $term})
WHERE t.termweave_id = id(t)
CALL (t) {
  MATCH (t)-[r:CO_OCCURS]-(n:Term {workspace: $workspace, build: $build})
  WHERE n.termweave_id = id(n) AND NOT n:Excluded AND n <> t
  WITH n, max(r.weight) AS weight ORDER BY weight DESC, n.text LIMIT $top
  RETURN collect(n) AS neighbours
}
WITH neighbours + t AS terms
UNWIND terms AS a
RETURN a.text AS text, labels(a) AS labels, properties(a) AS properties,
       [(a)-[r:CO_OCCURS]->(b) WHERE b IN terms | [b.text, properties(r)]] AS edges
