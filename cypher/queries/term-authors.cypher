// The authors who use a term in the most documents. A text counts for each author who posted it.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many authors
MATCH (t:Term {workspace: $workspace, text: $term})<-[r:MENTIONS]-(d:Document)<-[:WROTE]-(a:Author)
WHERE a.build = t.build
  AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND a.termweave_key = $workspace + '/' + a.name  // neo4j only
RETURN a.name AS author, count(r) AS documents, sum(r.count) AS mentions
ORDER BY documents DESC, mentions DESC, author
LIMIT $top
