"""A build: everything derived from the documents under one set of settings."""
