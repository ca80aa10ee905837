// Draw the documents that hold an identifier, with their authors and sources.
// $identifier: str - the identifier, as `termweave identifiers` prints it
MATCH path = (:Identifier {workspace: $workspace, text: $identifier})<-[:CONTAINS]-(:Document)-[:WROTE|FOUND_IN]-()
RETURN path
LIMIT 300
