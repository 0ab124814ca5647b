"""Wires plugins into DSH."""

from dshsuite.contracts.feature import Feature


class Plugins(Feature):
    pass
