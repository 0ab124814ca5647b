"""What the queue exchanges with the adapter and with the dispatcher."""

from dshsuite.contracts.messages import HostCall, Request


class GoOn(Request[bool], frozen=True):
    """Resume a session after a crash. True if it had been working, and so was told to go on."""

    resumes = True
    had_subagents: bool


class StartDispatcher(HostCall[None], frozen=True):
    """Run the dispatcher with DSH's environment. The engine's has no keys."""

    command: list[str]
