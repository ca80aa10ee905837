// Create nodes of one kind, and return their element ids with their rows' numbers.
UNWIND range(0, size($rows) - 1) AS row
CREATE (n:<<label>>)
SET n = $rows[row]
RETURN collect(row) AS rows, collect(elementId(n)) AS nodes
