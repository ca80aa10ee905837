"""The Python API and all analysis."""
