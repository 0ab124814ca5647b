"""Wires steering into DSH."""

from dshsuite.contracts.feature import Feature


class Steering(Feature):
    pass
