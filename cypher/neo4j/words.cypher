// The text of each of our terms: in the graph, former, or left over from a load or a removal.
MATCH (t:Term|FormerTerm|TermweaveStaged|TermweaveRetired {workspace: $workspace})
WHERE t.termweave_id = id(t) AND coalesce(t.termweave_label, 'Term') = 'Term' AND t.text IS :: STRING NOT NULL
RETURN DISTINCT t.text AS text
ORDER BY text
