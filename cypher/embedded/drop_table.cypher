// Remove a table that is about to be written again.
DROP TABLE IF EXISTS <<table>>
