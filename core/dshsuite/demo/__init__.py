"""The real DSH against a scripted model: used by the demo, the tests and the benchmarks."""
