"""Joins the reasoning playground to routing, which knows each tier's model."""

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.contracts.models import Tier
from dshsuite.features.routing.api.chains import first_route


def model_of_tier(control: Control, tier: Tier, scope: Scope) -> str:
    return first_route(control, tier, scope).model
