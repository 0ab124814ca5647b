"""Wires savings into DSH."""

from dshsuite.contracts.feature import Feature


class Savings(Feature):
    pass
