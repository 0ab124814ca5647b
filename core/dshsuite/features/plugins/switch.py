"""The `/dev` switch, and the base class and decorator of the `dev_*` tools that it turns on."""

from collections.abc import Awaitable, Callable, Sequence
from functools import wraps
from typing import Any

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import ToolDeclaration, command, declarations_of, on, tool
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.step import Step, StepPlan
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.plugins.approvals import Approvals
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.messages import DecideProposal
from dshsuite.features.plugins.settings import DEV_TOOLS_KEY, PluginSettings
from dshsuite.i18n import _

ToolMethod = Callable[[Any, Agent, Any], Awaitable[str]]


def dev_tools_on(feature: Feature, agent: Agent) -> bool:
    return not agent.is_child and feature.settings(PluginSettings, agent).dev_tools


def dev_tool(name: str, description: str, arguments: type[Any]) -> Callable[[ToolMethod], ToolMethod]:
    """Declare a tool that `/dev on` adds. After `/dev off` it refuses: removing it would lose the cache."""

    def declare(method: ToolMethod) -> ToolMethod:
        async def if_on(self: Feature, agent: Agent, given: Any) -> str:
            if not dev_tools_on(self, agent):
                raise Refusal("The user has turned the dev tools off.")
            return await method(self, agent, given)

        return tool(name, description, arguments, on_demand=True)(wraps(method)(if_on))

    return declare


class DevTools(Feature):
    """Base class for the handlers that declare `dev_*` tools."""

    def __init__(self, services: Services, injector: Injector, approvals: Approvals) -> None:
        super().__init__(services)
        self.injector = injector
        self.approvals = approvals
        self.store = injector.store


class DevSwitch(Feature):
    def __init__(self, services: Services, approvals: Approvals, tools: Sequence[DevTools]) -> None:
        super().__init__(services)
        self._approvals = approvals
        methods = (method for part in tools for method in vars(type(part)).values())
        declared = (each for method in methods for each in declarations_of(method))
        self._tool_names = tuple(each.name for each in declared if isinstance(each, ToolDeclaration))

    @on(Step)
    async def offer_tools(self, agent: Agent, _step: Step) -> StepPlan | None:
        return StepPlan(tools=self._tool_names) if dev_tools_on(self, agent) else None

    @command(
        "dev", "Let the model develop plugins in this session", "status|on|off|approve ID|reject ID [WHY]"
    )
    async def dev_command(self, agent: Agent, text: str) -> str:
        verb, *rest = text.split(maxsplit=2) or ["status"]
        match verb.lower(), rest:
            case ("on" | "off") as state, []:
                await self.services.config.save(DEV_TOOLS_KEY, state == "on", agent.scope)
            case ("approve" | "reject") as answer, [proposal, *why]:
                decision = DecideProposal(proposal.lower(), answer == "approve", *why)
                return await self._approvals.decide(decision)
            case "status", []:
                pass
            case _:
                raise UsageError(_("Use /dev status, on, off, approve ID or reject ID."))
        is_on = self.settings(PluginSettings, agent).dev_tools
        parts = [_("The dev tools are on.") if is_on else _("The dev tools are off.")]
        for each in self._approvals.pending(agent):
            values = {"title": each.title, "code": each.shown, "id": each.id}
            parts.append(_("{title}\n{code}\nTo run this: /dev approve {id}", **values))
        return "\n\n".join(parts)
