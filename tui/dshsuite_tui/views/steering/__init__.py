"""The steering part of the panel."""
