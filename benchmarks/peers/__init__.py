"""Our speed beside that of other tools. `python -m benchmarks.peers` prints the table."""
