// Every term with its stored counts and scores.
MATCH (t:Term {workspace: $workspace})
WHERE t.termweave_key = $workspace + '/' + t.text
RETURN [t.text, t.eigenvector, t.tfidf, t.documents, t.frequency, elementId(t)] AS term
