"""The user's switch for the `dev_*` tools, and what those tools have in common."""

from collections.abc import Sequence
from pathlib import Path

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import ToolDeclaration, command, declarations_of, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.step import Step, StepPlan
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.plugins.approvals import Approvals
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.messages import DecideProposal
from dshsuite.features.plugins.settings import DEV_TOOLS_KEY, PluginSettings
from dshsuite.i18n import _


def is_in_workspace(agent: Agent, folder: Path) -> bool:
    return agent.cwd is not None and folder.is_relative_to(Path(agent.cwd).resolve())


class DevTools(Feature):
    def __init__(self, services: Services, injector: Injector, approvals: Approvals) -> None:
        super().__init__(services)
        self.injector = injector
        self.approvals = approvals
        self.store = injector.store

    def require_on(self, agent: Agent) -> None:
        """Tools are never taken from a session, as that would cost its cached prefix."""
        if agent.is_child or not self.settings(PluginSettings, agent).dev_tools:
            raise Refusal("The user has turned the dev tools off.")

    def in_workspace(self, agent: Agent, path: str) -> Path:
        if not path.strip():
            raise Refusal("Name a folder.")
        if not is_in_workspace(agent, folder := Path(agent.cwd or "", path).resolve()):
            raise Refusal(f"{path} is outside this session's workspace.")
        return folder


class DevSwitch(Feature):
    def __init__(self, services: Services, approvals: Approvals, tools: Sequence[DevTools]) -> None:
        super().__init__(services)
        self._approvals = approvals
        declared = (
            each for part in tools for member in vars(type(part)).values() for each in declarations_of(member)
        )
        self._plan = StepPlan(
            tools=tuple(each.name for each in declared if isinstance(each, ToolDeclaration))
        )

    @on(Step)
    async def offer_tools(self, agent: Agent, _step: Step) -> StepPlan | None:
        return self._plan if not agent.is_child and self.settings(PluginSettings, agent).dev_tools else None

    @command(
        "dev", "Let the model develop plugins in this session", "status|on|off|approve ID|reject ID [WHY]"
    )
    async def dev_command(self, agent: Agent, text: str) -> str:
        verb, *rest = text.split(maxsplit=2) or ["status"]
        match verb.lower(), rest:
            case ("on" | "off") as state, []:
                await self.services.config.save(DEV_TOOLS_KEY, state == "on", agent.scope)
            case ("approve" | "reject") as answer, [proposal, *why]:
                return await self._approvals.decide(
                    DecideProposal(proposal.lower(), answer == "approve", *why)
                )
            case "status", []:
                pass
            case _:
                raise UsageError(_("Use /dev status, on, off, approve ID or reject ID."))
        is_on = self.settings(PluginSettings, agent).dev_tools
        waiting = (
            _(
                "{title}\n{code}\nTo run this: /dev approve {id}",
                title=each.title,
                code=each.shown,
                id=each.id,
            )
            for each in self._approvals.pending(agent)
        )
        return "\n\n".join([_("The dev tools are on.") if is_on else _("The dev tools are off."), *waiting])
