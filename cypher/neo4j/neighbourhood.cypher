// A term and its $top strongest neighbours, each with its co-occurrence edges to the others.
MATCH (t:Term {workspace: $workspace, text: $term})
WHERE t.termweave_key = $workspace + '/' + t.text
CALL (t) {
  MATCH (t)-[r:CO_OCCURS]-(n:Term {workspace: $workspace})
  WHERE n.termweave_key = $workspace + '/' + n.text AND NOT n:Excluded AND n <> t
  WITH n, max(r.weight) AS weight ORDER BY weight DESC, n.text LIMIT $top
  RETURN collect(n) AS neighbours
}
WITH neighbours + t AS terms
UNWIND terms AS a
RETURN a.text AS text, labels(a) AS labels, properties(a) AS properties,
       [(a)-[r:CO_OCCURS]->(b) WHERE b IN terms | [b.text, properties(r)]] AS edges
