"""What budgets exchange with the adapter."""

from dshsuite.contracts.messages import HostCall


class FlushLog(HostCall[None], frozen=True):
    """Have DSH write the agent's latest events to its log."""


class StartKeptTurn(HostCall[None], frozen=True):
    """Wake an idle agent whose prompt was put back when its held step was cancelled."""
