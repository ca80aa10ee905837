// The terms that a document mentions most often, the rarer first.
// $id: str - an id of the document
// $top: int = 25 - how many terms
MATCH (d:Document {workspace: $workspace})-[r:MENTIONS]->(t:Term)
WHERE $id IN d.ids AND t.build = d.build
  AND d.termweave_key = $workspace + '/' + d.hash AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND NOT t:Excluded  // neo4j only
  AND t.excluded IS NULL  // embedded only
RETURN t.text AS term, t.documents AS documents, sum(r.count) AS mentions
ORDER BY mentions DESC, documents, term
LIMIT $top
