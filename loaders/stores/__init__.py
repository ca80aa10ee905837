"""The term graph in a database: Neo4j, or an embedded LadybugDB file."""
