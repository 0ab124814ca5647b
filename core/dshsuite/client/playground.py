"""Tells the reasoning playground which model a tier would use."""

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.contracts.models import STOCK_ROUTE
from dshsuite.features.routing.fit import route_for


def cheap_model(control: HomeControl, scope: Scope) -> str:
    """Return the cheap tier's model in a session that starts on DSH's default."""
    return route_for(control.config.settings(scope).tiers.cheap, STOCK_ROUTE).model
