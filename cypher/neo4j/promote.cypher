// Give staged nodes their real label.
MATCH (n:TermweaveStaged {workspace: $workspace, termweave_label: '<<label>>'})
REMOVE n:TermweaveStaged, n.termweave_label
SET n:<<label>>
