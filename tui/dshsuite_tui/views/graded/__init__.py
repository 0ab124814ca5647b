"""The graded part of the panel."""
