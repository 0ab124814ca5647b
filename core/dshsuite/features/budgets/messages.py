"""What budgets exchange with the adapter."""

from dshsuite.contracts.messages import Hook, HostCall


class GateStep(HostCall[None], frozen=True):
    """Ask `StepAtGate` before the step that is starting. Other steps cost no round trip."""


class StepAtGate(Hook[None], frozen=True):
    """The agent's log is on disk, and its step goes on when this returns."""

    waits = True


class QueueHeldPrompt(HostCall[None], frozen=True):
    """Keep the held step's prompt in DSH's queue until the step goes on, so that it outlasts a crash."""


class FlushLog(HostCall[None], frozen=True):
    """Have DSH write the agent's latest events to its log."""


class StartKeptTurn(HostCall[None], frozen=True):
    """Wake an idle agent whose prompt was put back when its held step was cancelled."""
