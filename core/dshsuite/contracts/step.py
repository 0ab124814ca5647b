"""The start of a step: the last moment to change what the next request holds."""

from typing import Self

from msgspec.structs import replace

from dshsuite.contracts.messages import Hook, HostCall, Record


class IncomingMessage(Record, frozen=True):
    """A message that enters the conversation with this step."""

    id: str
    source: str
    """`user` for a person, and for a child's task."""
    text: str


class Note(Record, frozen=True):
    """A message of ours, which follows the incoming ones in the same request."""

    label: str
    text: str


class StepPlan(Record, frozen=True):
    """What features add to a step's request, or change in it. The plans of all features are added up."""

    notes: tuple[Note, ...] = ()
    tools: tuple[str, ...] = ()
    """On-demand tools that the agent gets from this request on. They are never taken away."""
    stall_timeout: float | None = None
    """After this many seconds without output from the step's request, ask whether to give it up."""
    persona: str | None = None
    """Takes the place of the system prompt's persona section. Changing it costs the cached prefix."""
    only: tuple[str, ...] | None = None
    """Show these tools alone, beside the on-demand ones. A hidden tool still runs if it is called."""
    hide: tuple[str, ...] = ()
    """On-demand tools that `only` hides as well."""

    def __add__(self, other: Self) -> Self:
        return replace(
            self,
            notes=self.notes + other.notes,
            tools=self.tools + other.tools,
            stall_timeout=self.stall_timeout or other.stall_timeout,
            persona=self.persona or other.persona,
            only=other.only if self.only is None else self.only,
            hide=self.hide + other.hide,
        )


class Step(Hook[StepPlan], frozen=True):
    """A step is starting, with these new messages."""

    cumulative = True
    messages: tuple[IncomingMessage, ...] = ()

    @property
    def user_texts(self) -> list[str]:
        return [message.text for message in self.messages if message.source == "user"]


class GateStep(HostCall[None], frozen=True):
    """Ask `StepAtGate` before the step that is starting. Other steps cost no round trip."""


class StepAtGate(Hook[None], frozen=True):
    """The agent's log is on disk, and its step goes on when this returns."""

    waits = True


class QueueHeldPrompt(HostCall[None], frozen=True):
    """Keep the held step's prompt in DSH's queue until the step goes on, so that it outlasts a crash."""
