"""The HTTP service and the explorer."""
