"""The API's routes. Each parses, calls `Workspace` and returns its rows."""
