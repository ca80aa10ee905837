"""Keep either graph store in step with the build and the saved work."""
