"""The term graph in a LadybugDB file: a read-only copy that needs no server.

Nothing is imported here, so that the process which runs an analyst's statement starts without Polars.
"""
