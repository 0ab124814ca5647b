"""Wires reasoning into DSH."""

from dshsuite.contracts.feature import Feature


class Reasoning(Feature):
    pass
