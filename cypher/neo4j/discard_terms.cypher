// Take some terms out of sight, to be deleted like the nodes of a failed load: with all that is on them.
MATCH (t:Term|FormerTerm {workspace: $workspace})
WHERE t.termweave_id = id(t) AND t.text IN $terms
REMOVE t:Term:FormerTerm
SET t:TermweaveStaged
