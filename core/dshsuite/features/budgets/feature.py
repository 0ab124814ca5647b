"""Wires budgets into DSH."""

from dshsuite.contracts.feature import Feature


class Budgets(Feature):
    pass
