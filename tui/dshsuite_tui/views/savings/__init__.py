"""The savings part of the panel."""
