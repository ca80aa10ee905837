// Withdraw the statement that two terms are the same, or unrelated.
MATCH (a:Term|FormerTerm {text: $term})-[r:<<type>>]-(b:Term|FormerTerm {text: $other})
WHERE $workspace IN [a.workspace, b.workspace]
  AND all(t IN [a, b] WHERE coalesce(t.workspace, $workspace) = $workspace)
DELETE r
