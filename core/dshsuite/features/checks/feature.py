"""Wires checks into DSH."""

from dshsuite.contracts.feature import Feature
from dshsuite.features.checks.offers import CheckOffers


class Checks(Feature):
    def parts(self) -> list[Feature]:
        return [CheckOffers(self.services)]
