"""Subagents: the policy, the task preferences, and the route that each subagent got."""

from collections.abc import Iterable

from msgspec import Struct

from dshsuite.config.scope import DEFAULT, Change
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.control import Control
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.contracts.session import Session
from dshsuite.features.routing.edits import check_route, route_fields, save_policy
from dshsuite.features.routing.preferences import describe_preference, exact_route, why_inactive
from dshsuite.features.routing.settings import POLICIES, TASKS, Policy, SubagentSettings, Task
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.i18n import Phrase

__all__ = ["POLICIES", "Policy", "SubagentSettings", "Task"]

NEWEST_SESSIONS = 50


class PreferenceStatus(Struct, frozen=True):
    task: Task
    target: str
    """The tier or route that is preferred for the task, or `inherit`."""
    route: Route | None
    """Set if the target is an exact route."""
    why_inactive: Phrase | None


class RoutedChild(Struct, frozen=True):
    session: Session
    asked: str | None
    """The tier or model that its parent named."""
    used: Decision


def set_policy(control: Control, policy: Policy) -> Change:
    """Save the tier of subagents that are given none, for all sessions."""
    control.require_writable()
    return save_policy(control.config, DEFAULT, policy)


def set_preference(control: Control, task: Task, target: Tier | Route | None) -> Change:
    """Save the tier or route that is preferred for a task, for all sessions. None removes it."""
    control.require_writable()
    saved = control.config.section(SubagentSettings).routes
    routes = [each.model_dump(exclude_none=True) for each in saved if each.task != task]
    if isinstance(target, Route):
        check_route(target, StoredCatalog(control.db).models())
        routes.append({"task": task, **route_fields(target)})
    elif target:
        routes.append({"task": task, "tier": target})
    return control.config.set("subagents.routes", routes)


def list_preferences(control: Control, sessions: Iterable[Session]) -> list[PreferenceStatus]:
    """Return each task's preference, judged by what DSH authorised for the newest conversation."""
    settings, status = control.config.section(SubagentSettings), RoutingStatus(control.db)
    roots = _newest(session for session in sessions if not session.parent)
    rights = next(filter(None, (status.state_of(root.id).rights for root in roots)), None)
    catalog = StoredCatalog(control.db).models()
    statuses = []
    for task in TASKS:
        wanted = settings.preference(task)
        route = exact_route(wanted) if wanted else None
        inactive = why_inactive(wanted, settings, catalog, rights) if wanted else None
        statuses.append(PreferenceStatus(task, describe_preference(wanted), route, inactive))
    return statuses


def list_children(control: Control, sessions: Iterable[Session]) -> list[RoutedChild]:
    """Return the newest subagents that an engine has served."""
    status, children = RoutingStatus(control.db), []
    for session in _newest(session for session in sessions if session.parent):
        state = status.state_of(session.id)
        if state.used:
            asked = state.assigned or (state.asked.model if state.asked else None)
            children.append(RoutedChild(session, asked, state.used))
    return children


def _newest(sessions: Iterable[Session]) -> list[Session]:
    return sorted(sessions, key=lambda session: -session.created_at)[:NEWEST_SESSIONS]
