// State that two terms are the same, or unrelated.
MATCH (a:Term|FormerTerm {text: $term, termweave_key: $workspace + '/' + $term})
MATCH (b:Term|FormerTerm {text: $other, termweave_key: $workspace + '/' + $other})
MERGE (a)-[:<<type>>]-(b)
