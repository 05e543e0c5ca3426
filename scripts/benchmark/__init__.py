"""Every figure in docs/benchmarks.md."""
