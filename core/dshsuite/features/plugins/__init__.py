"""Local plugins, loaded into a running DSH."""
