"""Many runs from one command: grids, and the search for good settings."""
