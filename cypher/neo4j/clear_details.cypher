// Clear what the documents that stay may have from removed ones: the $sources and $ids of those, and every detail of a
// text that was there under several ids, since a copy of it may have gone.
MATCH (d:Document {workspace: $workspace})
WHERE d.termweave_key = $workspace + '/' + d.hash
WITH collect(d) AS documents, collect(CASE WHEN d.ids <> [d.id] THEN d.id END) AS repeated
WITH $ids + repeated AS ids, documents
UNWIND documents AS d
WITH d, d.original IN ids AS original, d.source IN $sources AS source, d.ids <> [d.id] AS repeated
SET d += CASE WHEN original THEN {original: null} ELSE {} END,
    d += CASE WHEN source THEN {source: null} ELSE {} END,
    d += CASE WHEN repeated THEN $nulls ELSE {} END
