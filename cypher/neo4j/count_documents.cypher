// For each of some groups of terms, how many documents mention any of them. Near-duplicates count once.
UNWIND range(0, size($groups) - 1) AS group
UNWIND $groups[group] AS node
MATCH (t) WHERE elementId(t) = node
MATCH (t)<-[m:MENTIONS]-(d:Document)
WHERE d.termweave_key = $workspace + '/' + d.hash AND m.termweave_id = d.termweave_id - t.termweave_id
RETURN group, count(DISTINCT d.original) AS documents
