"""Our figure, the peer's and the ratio for each workload. Run `python -m benchmarks --help`."""
