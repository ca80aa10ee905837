// What analysts have stated about terms. A link may also lead to a Term node of their own, for a word that we lack.
MATCH (t:Excluded {workspace: $workspace})
WHERE (t:Term OR t:FormerTerm) AND t.termweave_key = $workspace + '/' + t.text
RETURN 'excluded' AS kind, t.text AS term, '' AS other
UNION
MATCH (a)-[r:SAME_AS|UNRELATED_TO]->(b)
WITH DISTINCT a, r, b
WHERE $workspace IN [a.workspace, b.workspace]
  AND all(t IN [a, b] WHERE (t:Term OR t:FormerTerm) AND t.text IS :: STRING NOT NULL
                        AND coalesce(t.workspace, $workspace) = $workspace)
RETURN toLower(type(r)) AS kind, a.text AS term, b.text AS other
