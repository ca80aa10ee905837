"""`Workspace`, and the jobs that span several parts."""
