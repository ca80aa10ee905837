// Set properties on the nodes of one kind that the rows of a Parquet file name.
LOAD FROM '<<path>>'
MATCH (n:<<label>> {<<key>>: `key`})
SET <<properties>>
