"""The checklist of the first run."""
