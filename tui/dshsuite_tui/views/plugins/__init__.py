"""The plugins part of the panel."""
