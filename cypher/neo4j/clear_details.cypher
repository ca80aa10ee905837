// Clear what the documents that stay may have from removed ones: the source and id of those just retired, and every
// detail of a text that was there under several ids, since a copy of it may have gone.
OPTIONAL MATCH (gone:TermweaveRetired {workspace: $workspace, termweave_label: 'Document'})
WITH collect(gone.id) AS ids, collect(DISTINCT gone.source) AS sources
MATCH (d:Document {workspace: $workspace})
WHERE d.termweave_id = id(d)
WITH ids, sources, collect(d) AS documents, collect(CASE WHEN d.ids <> [d.id] THEN d.id END) AS repeated
WITH ids + repeated AS ids, sources, documents
UNWIND documents AS d
WITH d, d.original IN ids AS original, d.source IN sources AS source, d.ids <> [d.id] AS repeated
SET d += CASE WHEN original THEN {original: null} ELSE {} END,
    d += CASE WHEN source THEN {source: null} ELSE {} END,
    d += CASE WHEN repeated THEN $nulls ELSE {} END
