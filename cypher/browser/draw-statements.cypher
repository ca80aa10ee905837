// Draw what the team has stated: terms that are the same, unrelated or excluded.
MATCH path = ({workspace: $workspace})-[:SAME_AS|UNRELATED_TO]->()
RETURN path
UNION
MATCH path = (:Excluded {workspace: $workspace})
RETURN path
