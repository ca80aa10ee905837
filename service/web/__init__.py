"""The report, the HTTP service and the explorer."""
