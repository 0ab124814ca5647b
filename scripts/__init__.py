"""Tools for the project's upkeep. Run one as `python -m scripts.NAME`."""
