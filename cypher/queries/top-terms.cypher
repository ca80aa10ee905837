// The most central terms.
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace})
WHERE t.build IS NOT NULL
  AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND NOT t:Excluded  // neo4j only
  AND t.excluded IS NULL  // embedded only
RETURN t.text AS term, t.eigenvector AS eigenvector, t.frequency AS frequency, t.documents AS documents
ORDER BY eigenvector DESC, term
LIMIT $top
