"""Benchmarks. Each module has a `run()` that yields `Figure`s, measured beside their baselines."""
