// How many of our own edges of one kind are in place.
MATCH (:<<label>> {workspace: $workspace, build: $build})-[r:<<type>> {termweave: true}]->()
RETURN count(r) AS edges
