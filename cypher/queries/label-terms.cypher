// The terms that set a label's documents apart from the corpus, by JLH.
// With p the share of the label's documents that hold a term and q that of all, JLH is (p - q) * p / q.
// Near-duplicates count once.
// $label: str - the label
// $min_documents: int = 3 - the fewest documents of the label that hold a term
// $top: int = 25 - how many terms
MATCH (d:Document {workspace: $workspace})
WHERE d.build IS NOT NULL
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
WITH count(DISTINCT d.original) AS corpus
MATCH (d:Document {workspace: $workspace})
WHERE d.build IS NOT NULL AND $label IN d.labels
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
WITH corpus, count(DISTINCT d.original) AS labelled
MATCH (d:Document {workspace: $workspace})-[:MENTIONS]->(t:Term)
WHERE d.build = t.build AND $label IN d.labels
  AND d.termweave_key = $workspace + '/' + d.hash AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND NOT t:Excluded  // neo4j only
  AND t.excluded IS NULL  // embedded only
WITH t.text AS term, 1.0 * t.documents / corpus AS q, labelled, count(DISTINCT d.original) AS documents
WITH term, q, documents, 1.0 * documents / labelled AS p
WHERE documents >= $min_documents AND p > q
RETURN term, (p - q) * p / q AS score, documents
ORDER BY score DESC, term
LIMIT $top
