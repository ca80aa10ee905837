// The documents that the classifier gave a label, the surest first.
// $label: str - the predicted label
// $top: int = 25 - how many documents
MATCH (d:Document {workspace: $workspace})
WHERE d.build IS NOT NULL AND d.predicted = $label
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
RETURN d.id AS id, d.title AS title, d.confidence AS confidence, d.label AS label, d.hash AS hash
ORDER BY coalesce(confidence, 0.0) DESC, id, hash
LIMIT $top
