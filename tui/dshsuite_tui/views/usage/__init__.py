"""The usage part of the panel."""
