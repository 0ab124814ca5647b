"""The guard part of the panel."""
