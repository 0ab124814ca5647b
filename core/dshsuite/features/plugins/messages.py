"""What the plugins feature asks of DSH, and what panels ask of it."""

from typing import Any, Literal

from dshsuite.contracts.messages import Hook, HostCall, Record, Request


class Running(Record, frozen=True):
    """An injected plugin, as one DSH process has it."""

    name: str
    folder: str
    """The copy that was loaded."""
    entry: str
    """Its entry point, within that folder."""
    state: Literal["active", "waiting", "crashed"]
    tools: dict[str, int]
    """The characters of schema, by tool."""
    in_browser: bool
    error: str | None = None


class StagedTool(Record, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    source: str
    promoted: bool = False


class ListPlugins(HostCall[list[Running]], frozen=True):
    pass


class StartPlugin(HostCall[list[str]], frozen=True):
    """Replace the running code of that name, unless the new code fails. Returns the web routes cleared."""

    name: str
    folder: str
    source: str
    """The folder that it is a copy of."""
    deadline: float
    may_wait: bool = False
    """A missing service is no failure, as DSH may still be booting."""


class StopPlugin(HostCall[list[str]], frozen=True):
    """Stop a plugin, and return the leftover web routes that had to be cleared."""

    name: str


class ClearRoutes(HostCall[list[str]], frozen=True):
    """Drop the web routes of injected plugins that have stopped."""

    prefix: str


class FollowsPatchFiles(HostCall[bool], frozen=True):
    """Return whether this DSH applies its patch files while it runs."""


class AwaitPatchRow(HostCall[bool], frozen=True):
    """Wait for a patch row's plugin to start or to stop, and return whether it did in time."""

    id: str
    present: bool
    deadline: float


class CompileStaged(HostCall[None], frozen=True):
    source: str


class RunStaged(HostCall[str], frozen=True):
    tool: StagedTool
    input: dict[str, Any]
    deadline: float


class OfferStaged(HostCall[None], frozen=True):
    """Replace the agent's promoted tools with these."""

    tools: list[StagedTool]
    deadline: float


class WriteAsAgent(HostCall[None], frozen=True):
    """Write a file with the agent's own `write` tool, and so within its sandbox."""

    path: str
    content: str


class PluginsChanged(Hook[None], frozen=True):
    """A plugin crashed, or got or lost a service. It concerns no agent."""

    waits = True


class InjectPlugin(Request[str], frozen=True):
    waits = True
    folder: str


class ReloadPlugin(Request[str], frozen=True):
    waits = True
    name: str


class InstallPlugin(Request[str], frozen=True):
    waits = True
    folder: str


class RemovePlugin(Request[str], frozen=True):
    waits = True
    name: str


class SelfTestStep(Record, frozen=True):
    name: str
    passed: bool


class TestInjector(Request[list[SelfTestStep]], frozen=True):
    waits = True


class DecideProposal(Request[str], frozen=True):
    """The user's answer to code that a model wants to run."""

    id: str
    approved: bool
    reason: str = ""
