// The terms of one term's community, by TF-IDF.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace, text: $term})
WHERE t.termweave_key = $workspace + '/' + t.text  // neo4j only
WITH t.community AS community, t.build AS build
MATCH (n:Term {workspace: $workspace})
WHERE n.community = community AND n.build = build
  AND n.termweave_key = $workspace + '/' + n.text  // neo4j only
  AND NOT n:Excluded  // neo4j only
  AND n.excluded IS NULL  // embedded only
RETURN n.text AS term, n.tfidf AS tfidf, n.documents AS documents, community
ORDER BY tfidf DESC, term
LIMIT $top
