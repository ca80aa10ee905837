// One row if the Graph Data Science plugin is installed.
SHOW PROCEDURES YIELD name
WHERE name = 'gds.eigenvector.stream'
RETURN name
