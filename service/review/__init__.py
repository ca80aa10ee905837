"""What to read and judge next, and how good a result is."""
