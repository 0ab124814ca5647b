"""The tools by which a model sees and changes its working style."""

from pydantic import Field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import CallModel
from dshsuite.contracts.declarations import tool
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.bands import parse_mode
from dshsuite.features.reasoning.personas import TESTINESS, core_tools, persona_band
from dshsuite.features.reasoning.phases import NOT_BEGUN, PHASE_NAMES, tools_until
from dshsuite.features.reasoning.styles import StyleHandlers

ROUTER_TOOLS = ("dev_router_status", "dev_router_mode", "dev_mode_subagent")
SHOWN_CHARACTERS = 3_000


class ModeChange(Arguments):
    mode: str = Field(
        description="spec, mixed, react, weak, auto, or a fraction from 0.0 (spec) to 1.0 (react)",
        coerce_numbers_to_str=True,
    )


class ModeTrial(Arguments):
    mode: str = Field(description="spec, mixed, react or weak", coerce_numbers_to_str=True)
    task: str = Field(min_length=1, max_length=100_000)
    max_tokens: int = Field(default=1_024, ge=1, le=32_000)


class RouterTools(StyleHandlers):
    @tool(
        "dev_router_status", "Show this session's working style.", Arguments, on_demand=True, concurrent=True
    )
    async def status(self, agent: Agent, _arguments: Arguments) -> str:
        style, choice = self.styles.of(agent), self.styles.choice(agent)
        band, persona = choice.mode.band, style.persona
        wanted = persona_band(style.preset, band, overridden=choice.overridden)
        if persona is None or persona.band != wanted:
            model = (await self.styles.next_route(agent)).model
            persona = await self.styles.persona(agent, style.preset, wanted, model)
        lines = [
            str(choice.mode),
            f"persona={persona.text or 'unchanged'}",
            f"core={','.join(core_tools(style.preset, band, persona.model))}",
            f"testiness={TESTINESS[band]}",
            f"override={'yes' if choice.overridden else 'no'}",
            f"preset={style.preset}",
        ]
        if style.preset == "phased":
            phase = style.progress.phase
            lines += [
                "phase=none" if phase == NOT_BEGUN else f"phase={phase} {PHASE_NAMES[phase]}",
                f"callable={','.join(tools_until(phase) or ['all'])}",
                f"last_advance={style.progress.cause or 'none'}",
            ]
        return "\n".join(lines)

    @tool("dev_router_mode", "Change this session's working style.", ModeChange, on_demand=True)
    async def change_mode(self, agent: Agent, change: ModeChange) -> str:
        mode, before = parse_mode(change.mode), self.styles.choice(agent)
        if before.by in ("user", "settings"):
            raise Refusal(f"The user pinned the {before.mode.band} band, and only they can change it.")
        self.styles.store.set_requested(agent.id, mode)
        return f"{self.styles.choice(agent).mode}, from the next request"

    @tool(
        "dev_mode_subagent",
        "Get one answer in another working style, from a fresh call with no history or tools.",
        ModeTrial,
        on_demand=True,
        concurrent=True,
    )
    async def try_mode(self, agent: Agent, trial: ModeTrial) -> str:
        mode = parse_mode(trial.mode)
        if mode is None:
            raise Refusal("auto is no style. Name spec, mixed, react or weak.")
        route = await self.styles.next_route(agent)
        persona = await self.styles.persona(agent, self.styles.of(agent).preset, mode.band, route.model)
        if persona.text is None:
            return f"No call was made: there is no persona for {route.model}."
        call = CallModel(route, persona.text, trial.task, trial.max_tokens)
        reply = await self.call_model(agent, "reasoning", call)
        if reply.failure:
            return f"The call to {route} failed: {reply.failure.message}"
        is_cut = len(reply.text) > SHOWN_CHARACTERS or reply.finish == "max-tokens"
        head = f"{mode} reasoning_chars={reply.reasoning_chars}{' (answer cut short)' if is_cut else ''}"
        return f"{head}\n{reply.text[:SHOWN_CHARACTERS]}"
