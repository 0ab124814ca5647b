"""The providers part of the panel."""
