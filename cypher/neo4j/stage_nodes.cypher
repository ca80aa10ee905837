// Create nodes under the staging label, where no query for their real label finds them.
UNWIND range(0, size($rows) - 1) AS row
CREATE (n:TermweaveStaged)
SET n = $rows[row], n.workspace = $workspace, n.build = $build, n.termweave_label = $label, n.termweave_id = id(n)
RETURN row, id(n) AS node
