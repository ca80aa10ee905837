// The nodes of one kind that carry our mark, live or former, with some of their values. A node whose mark does not
// fit its key is an analyst's copy, unless it has our edges and no other node has its mark.
MATCH (n:<<label>>|<<former>> {workspace: $workspace})
WHERE n.termweave_key IS :: STRING NOT NULL AND n.termweave_key STARTS WITH $workspace + '/'
WITH n, coalesce(n.termweave_key = $workspace + '/' + toStringOrNull(n.<<key>>), false) AS fits
WHERE fits OR EXISTS { (n)-[{termweave: true}]-() }
RETURN [elementId(n), n.termweave_key, fits, n:<<label>>, [<<values>>]] AS held
