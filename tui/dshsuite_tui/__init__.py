"""The dshsuite control panel."""
