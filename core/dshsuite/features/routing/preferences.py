"""Task preferences: whether each is in force, and what the parent is told of them."""

from collections.abc import Collection

from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.features.routing.settings import TASKS, Preference, SubagentSettings
from dshsuite.features.routing.state import SubagentRights
from dshsuite.i18n import Phrase, phrase


def exact_route(preference: Preference) -> Route | None:
    provider, model = preference.provider, preference.model
    return Route(provider, model, preference.effort) if provider and model else None


def why_inactive(
    preference: Preference,
    settings: SubagentSettings,
    served: Collection[ModelInfo],
    rights: SubagentRights | None,
    closed: Phrase | None = None,
) -> Phrase | None:
    """`rights` is None until a conversation has begun; `closed` says why its session uses no tier."""
    if not settings.enabled:
        return phrase("subagents.enabled is false")
    route = exact_route(preference)
    if route is None:
        return closed
    if served and all((info.provider, info.model) != route.target for info in served):
        return phrase("DSH cannot serve {route}", route=route)
    if rights is None:
        return phrase("no conversation has shown yet what DSH authorises")
    if not rights.routes:
        return phrase("subagent model selection is off in DSH; turn it on, then start a new conversation")
    if all(allowed.target != route.target for allowed in rights.routes):
        return phrase("not authorised for subagents in DSH; allow it, then start a new conversation")
    return None


def target_of(preference: Preference | None) -> str:
    if preference is None:
        return "inherit"
    return preference.tier or f"{exact_route(preference)} {preference.effort or ''}".rstrip()


def in_task_order(settings: SubagentSettings) -> list[Preference]:
    return sorted(settings.routes, key=lambda preference: TASKS.index(preference.task))
