"""What the panel and the CLI ask of an engine about providers, and what the engine asks of DSH.

Requests are stored in `state.db`, so none of them holds a key: see `keys.py`.
"""

from typing import Literal

from dshsuite.contracts.messages import HostCall, Record, Request
from dshsuite.contracts.models import Route
from dshsuite.i18n import _

Api = Literal["openai-completions", "openai-responses", "anthropic-messages"]
KeyState = Literal["stored", "environment", "missing", "unknown"]
"""`unknown` is for a provider that names no key, and signs in some other way if at all."""


class Provider(Record, frozen=True):
    """A provider that DSH has, and the state of its key."""

    id: str
    key: KeyState = "unknown"
    key_name: str | None = None
    """The name of its key in DSH's credentials, and in the environment."""
    settings_row: str | None = None
    """The id of the patch row that configures it."""


class ProviderSurvey(Record, frozen=True):
    """The providers of one DSH."""

    providers: list[Provider]
    offered: list[str]
    """DSH's own list: providers whose address, API and models it knows."""
    default: Route | None = None
    """The route of a new session."""


class KeyTicket(Record, frozen=True):
    """Where the adapter can collect a key: a loopback port, and the token to send there."""

    port: int
    token: str


class ListedModel(Record, frozen=True, omit_defaults=True):
    """A model as DSH's settings describe it."""

    id: str
    context_window: int | None = None
    max_tokens: int | None = None


class RouteTest(Record, frozen=True):
    """The result of a one-token call."""

    provider: str
    model: str
    ok: bool
    seconds: float
    error: str | None = None

    def outcome(self) -> str:
        return f"✕ {self.error}" if self.error else _("✓ answered in {seconds:.1f} s", seconds=self.seconds)


class SurveyProviders(HostCall[ProviderSurvey], frozen=True):
    """Ask DSH which providers it has."""


class ReloadPatchFiles(HostCall[None], frozen=True):
    """Have DSH apply its patch files as they are now. Only the web profile does so by itself."""


class DiscoverModels(HostCall[list[ListedModel]], frozen=True):
    """Ask an address for its models, with the ticket's key or else the one stored as `key_name`."""

    url: str
    api: Api
    key_name: str
    ticket: KeyTicket | None


class StoreKey(HostCall[None], frozen=True):
    """Have DSH store the ticket's key in its credentials."""

    key_name: str
    ticket: KeyTicket


class ForgetKey(HostCall[None], frozen=True):
    """Have DSH delete a key from its credentials."""

    key_name: str


class RemoveKey(Request[None], frozen=True):
    """Delete a stored key."""

    waits = True
    key_name: str


class RefreshProviders(Request[ProviderSurvey], frozen=True):
    """Bring the stored survey and model catalog up to date."""

    waits = True
    reload: bool = False
    """Whether DSH should first read its patch files again."""


class PrepareProvider(Request[list[ListedModel]], frozen=True):
    """Discover models and then store the key, so that a key which the address rejects replaces nothing."""

    waits = True
    discover: DiscoverModels | None
    store: StoreKey | None


class TryRoutes(Request[list[RouteTest]], frozen=True):
    """Ask each route for one token."""

    waits = True
    routes: list[Route]
