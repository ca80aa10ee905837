// Exclude a term, or with `REMOVE` allow it again.
MATCH (t:Term|FormerTerm {text: $term, termweave_key: $workspace + '/' + $term})
<<clause>> t:Excluded
