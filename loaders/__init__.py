"""Files to documents, and the term graph to a database."""
