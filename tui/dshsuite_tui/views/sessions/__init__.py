"""The sessions part of the panel."""
