// Draw a saved expansion, with the terms that it found and all that was judged.
// $name: str - the expansion's name
MATCH path = (:Expansion {workspace: $workspace, name: $name})-[:FOUND|JUDGED]->()
RETURN path
LIMIT 300
