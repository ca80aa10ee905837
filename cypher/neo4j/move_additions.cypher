// Move analysts' labels and properties from each retired node to its heir, if it has one. They are removed first, so
// that analysts' own uniqueness constraints hold, and so that running this again brings nothing back.
UNWIND $moves AS move
MATCH (old) WHERE elementId(old) = move.old
WITH move, old, properties(old) AS values,
     [label IN labels(old) WHERE label <> 'TermweaveRetired'] AS labels,
     [key IN keys(old) WHERE NOT key IN $ours] AS keys
REMOVE old:$(labels)
FOREACH (key IN keys | REMOVE old[key])
WITH move, values, labels, keys
MATCH (heir) WHERE elementId(heir) = move.heir
SET heir:$(labels)
FOREACH (key IN keys | SET heir[key] = values[key])
