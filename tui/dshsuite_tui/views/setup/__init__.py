"""The setup part of the panel."""
