"""Wires graded into DSH."""

from dshsuite.contracts.feature import Feature


class Graded(Feature):
    pass
