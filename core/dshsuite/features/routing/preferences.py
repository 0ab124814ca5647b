"""Task preferences: what each names, and whether it is in force."""

from collections.abc import Collection

from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.features.routing.fit import with_effort
from dshsuite.features.routing.settings import Preference, SubagentSettings
from dshsuite.features.routing.state import SubagentRights
from dshsuite.i18n import Phrase, phrase


def exact_route(preference: Preference) -> Route | None:
    """Return the route that a preference names; None if it names a tier."""
    provider, model = preference.provider, preference.model
    return Route(provider, model, preference.effort) if provider and model else None


def why_inactive(
    preference: Preference,
    settings: SubagentSettings,
    served: Collection[ModelInfo],
    rights: SubagentRights | None,
    tiers_disabled: Phrase | None = None,
) -> Phrase | None:
    """Return why a preference is not in force. `rights` is None until a conversation has begun."""
    if not settings.enabled:
        return phrase("subagents.enabled is false")
    route = exact_route(preference)
    if route is None:
        return tiers_disabled
    if served and all((info.provider, info.model) != route.target for info in served):
        return phrase("DSH cannot serve {route}", route=route)
    if rights is None:
        return phrase("no conversation has shown yet what DSH authorises")
    if not rights.routes:
        return phrase("subagent model selection is off in DSH; turn it on, then start a new conversation")
    if all(allowed.target != route.target for allowed in rights.routes):
        return phrase("not authorised for subagents in DSH; allow it, then start a new conversation")
    return None


def describe_preference(preference: Preference | None) -> str:
    """Return the tier or route that a preference names, or `inherit`."""
    if preference is None:
        return "inherit"
    route = exact_route(preference)
    return with_effort(route) if route else str(preference.tier)
