"""The `tiers` and `subagents` sections of the settings."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, field_validator, model_validator

from dshsuite.config.section import Section
from dshsuite.contracts.models import FOLLOW_SESSION, Tier
from dshsuite.features.routing.modes import Mode
from dshsuite.i18n import _

Identifier = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\s\p{Cc}]+$")]
Seconds = Annotated[float, Field(gt=0, le=7 * 86_400)]
Effort = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
Policy = Literal["inherit", "cheap", "strong"]
Task = Literal["routine", "complex", "review"]

TIERS: tuple[Tier, ...] = get_args(Tier)
EFFORTS: tuple[Effort, ...] = get_args(Effort)
POLICIES: tuple[Policy, ...] = get_args(Policy)
TASKS: tuple[Task, ...] = get_args(Task)

STRONG_EFFORT: Effort = "max"
MAX_CHAIN = 10


class FallbackSettings(Section):
    provider: Identifier
    """A provider id of DSH."""
    model: Identifier
    """A model id of that provider."""
    effort: Effort | None = None
    """Reasoning effort. One that the model lacks becomes its next higher one."""


class RouteSettings(Section):
    whole = True

    provider: Identifier | None = None
    """A provider id of DSH. Left out, the session's own; for a named model, its DeepSeek provider."""
    model: Identifier = FOLLOW_SESSION
    """A model id of that provider. `follow-session` means the session's own model."""
    effort: Effort | None = None
    """Reasoning effort. One that the model lacks becomes its next higher one."""
    fallback: tuple[FallbackSettings, ...] = Field(default=(), max_length=MAX_CHAIN)
    """The routes to try, in order, when this one fails."""

    @property
    def follows_session(self) -> bool:
        return self.model.lower() == FOLLOW_SESSION


class EscalationSettings(Section):
    errors: int = Field(default=2, ge=0)
    """How many failed turns on cheap move an agent to strong. 0 turns escalation off."""
    window: Seconds = 60
    """Within how many seconds they must fall."""
    ttl: Seconds = 180
    """For how many seconds the agent then stays on strong."""


class TierSettings(Section):
    mode: Mode = "auto"
    """How sessions with no mode of their own are routed."""
    strong: RouteSettings = Field(default_factory=lambda: RouteSettings(effort=STRONG_EFFORT))
    """The model that plans, advises and reviews."""
    cheap: RouteSettings = Field(default_factory=RouteSettings)
    """The model that does the everyday work."""
    stall_timeout: Seconds = 90
    """After how many seconds without output a request moves on, if its chain has a fallback."""
    fallback_ttl: Seconds = 300
    """For how many seconds an agent stays off a route that failed it."""
    escalation: EscalationSettings = Field(default_factory=EscalationSettings)
    """When failures move an agent to the strong tier."""
    cheap_effort: Effort | None = None
    """Replaces the effort of every cheap route. `/tier effort` sets it for one session."""
    effort_failures: int = Field(default=3, ge=0)
    """How many tool calls must fail in a row for the cheap tier to get help. 0 means never."""
    nearly_free: int = Field(default=1_024, ge=0)
    """How many cached tokens a change of route that nobody asked for may re-bill."""
    effort_ttl: Seconds = 300
    """For how many seconds a raised effort lasts."""

    def of(self, tier: Tier) -> RouteSettings:
        return self.strong if tier == "strong" else self.cheap

    @field_validator("strong")
    @classmethod
    def _keep_default_effort(cls, strong: RouteSettings) -> RouteSettings:
        """Keep strong at its default effort if it names no model and no effort, as with only fallbacks."""
        if strong.model_fields_set & {"model", "effort"}:
            return strong
        return strong.model_copy(update={"effort": STRONG_EFFORT})


class Preference(Section):
    task: Task
    """The kind of work."""
    tier: Tier | None = None
    """The tier that does it. Give this, or a provider and a model."""
    provider: Identifier | None = None
    """The provider of an exact route, which DSH must have authorised for subagents."""
    model: Identifier | None = None
    """The model of an exact route."""
    effort: Effort | None = None
    """The reasoning effort of an exact route."""

    @model_validator(mode="after")
    def _check_tier_or_route(self) -> Self:
        is_tier = self.tier and not (self.provider or self.model or self.effort)
        is_route = self.provider and self.model and not self.tier
        if not (is_tier or is_route):
            raise ValueError(_("give either a tier, or a provider and a model"))
        return self


class SubagentSettings(Section):
    policy: Policy = "inherit"
    """The tier of a subagent that was given none. `inherit` follows its session's mode."""
    routes: tuple[Preference, ...] = ()
    """Which tier or exact route you prefer for routine, complex and review tasks."""
    enabled: bool = True
    """Whether those preferences are in force."""

    def preference(self, task: Task) -> Preference | None:
        return next((preference for preference in self.routes if preference.task == task), None)

    @model_validator(mode="after")
    def _check_one_per_task(self) -> Self:
        if len({preference.task for preference in self.routes}) < len(self.routes):
            raise ValueError(_("a task has more than one route"))
        return self
