// Make a home for the additions on nodes that the new build lacks.
UNWIND $nodes AS node
MATCH (old) WHERE elementId(old) = node AND old.<<key>> IS NOT NULL
MERGE (former:<<former>> {workspace: $workspace, <<key>>: old.<<key>>, termweave: true})
RETURN node AS old, elementId(former) AS heir
