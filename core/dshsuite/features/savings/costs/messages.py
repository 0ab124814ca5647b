"""What the adapter's ledger bridge reports of a session's log."""

from dshsuite.contracts.messages import Hook, HostCall, Record
from dshsuite.contracts.models import Route, Usage


class ToolsSent(Hook[None], frozen=True):
    """The agent's requests offer these tools from now on."""

    names: tuple[str, ...]


class SystemSent(Hook[None], frozen=True):
    """DSH has logged a system prompt."""

    text: str
    is_appended: bool
    """It follows the history, and does not replace the earlier prompt."""
    persona: str | None = None


class HistoryRewritten(Hook[None], frozen=True):
    """Earlier messages were replaced, as by a compaction."""


class LoggedRequest(Record, frozen=True):
    at: float
    route: Route
    usage: Usage
    tools: tuple[str, ...]
    was_rerouted: bool
    """Some request of the session has left its own route."""


class ReadLastRequest(HostCall[LoggedRequest | None], frozen=True):
    """The latest answered request in the agent's log; None if the history was rewritten after it."""
