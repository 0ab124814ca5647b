"""What the plugins feature asks of DSH, and what panels ask of it."""

from typing import Any, Literal

from dshsuite.contracts.messages import Hook, HostCall, Record, Request


class Running(Record, frozen=True):
    """An injected plugin, as one DSH process has it."""

    name: str
    folder: str
    """Of the copy that was loaded."""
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
    """Replace the running code of that name; on failure it runs on. Answers the web routes cleared."""

    name: str
    folder: str
    source: str
    """The folder that it is a copy of."""
    deadline: float
    may_wait: bool = False
    """A missing service is no failure, as DSH may still be booting."""


class StopPlugin(HostCall[list[str]], frozen=True):
    """Answers the web routes that the plugin would have left behind."""

    name: str


class ClearRoutes(HostCall[list[str]], frozen=True):
    """Drop the web routes of injected plugins that have stopped."""

    prefix: str


class FollowsPatchFiles(HostCall[bool], frozen=True):
    """Does this DSH apply its patch files while it runs?"""


class AwaitPatchRow(HostCall[bool], frozen=True):
    """Did the row's plugin become active, or go, in time?"""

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
    """Make exactly these the agent's promoted tools."""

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
