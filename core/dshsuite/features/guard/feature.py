"""Wires guard into DSH."""

from dshsuite.contracts.feature import Feature


class Guard(Feature):
    pass
