"""The reasoning part of the panel."""
