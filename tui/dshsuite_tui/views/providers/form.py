"""The dialog that asks for a provider and its key."""

import sqlite3
from collections.abc import Iterator

from pydantic import SecretStr
from textual import getters, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Label, Select, Static

from dshsuite.client.providers import add_provider
from dshsuite.errors import Refusal
from dshsuite.features.providers.api import APIS, ProviderDraft, ProviderStatus, describe_added, parse_draft
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.text import Text


class ProviderForm(Dialog[ProviderStatus]):
    """Asks for a provider and its key. It saves before it closes, so a refusal loses nothing typed."""

    app = getters.app(BaseApp)

    AUTO_FOCUS = "Input"

    status = getters.query_one("#status", Text)

    def __init__(self, provider: str | None) -> None:
        """With a `provider` whose address DSH knows, ask only for the key."""
        super().__init__()
        self._provider = provider
        self._is_saving = False

    def compose(self) -> ComposeResult:
        name = one_line(self._provider or "")
        question = _("What is your key for {name}?", name=name) if name else _("Which provider?")
        with VerticalGroup(classes="dialog"):
            yield Text(question, classes="question")
            for label, field in self._fields():
                yield HorizontalGroup(Label(label), field)
            yield Text(_("The key is stored by DSH, in its credentials."), id="status")
            yield Static(_("tab for the next field · enter to save · esc to cancel"), classes="hint")

    def _fields(self) -> Iterator[tuple[str, Widget]]:
        if not self._provider:
            yield _("name"), Input(placeholder="acme", id="name", compact=True)
            yield _("address"), Input(placeholder="https://api.example.com/v1", id="url", compact=True)
            yield "API", Select([(api, api) for api in APIS], allow_blank=False, compact=True)
            yield _("models"), Input(placeholder=_("empty: ask the address"), id="models", compact=True)
        yield _("key"), Input(password=True, id="key", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input.id != "key":
            self.focus_next()
        elif not self._is_saving:
            try:
                draft = self._draft()
            except Refusal as refusal:
                self._refuse(refusal)
                return
            self._is_saving = True
            self.status.show(_("Asking DSH…"))
            self._save(draft, SecretStr(event.value))

    def _draft(self) -> ProviderDraft:
        if self._provider:
            return ProviderDraft(self._provider)
        name, url, models = (self.query_one(f"#{id}", Input).value for id in ("name", "url", "models"))
        return parse_draft(name, url, self.query_one(Select).selection, [models])

    @work(thread=True)
    def _save(self, draft: ProviderDraft, key: SecretStr) -> None:
        app = self.app
        try:
            added = add_provider(app.control, draft, key)
        except (Refusal, OSError, sqlite3.Error) as error:
            if not self.call_later(self._refuse, error):  # The dialog has been closed meanwhile.
                app.warn(str(error))
        else:
            app.tell(describe_added(added))
            self.call_later(self._close, added)
        app.feed.hurry()

    def _refuse(self, error: Exception) -> None:
        self._is_saving = False
        self.status.show(Content.styled(one_line(str(error), 300), "$text-error"))

    def _close(self, added: ProviderStatus) -> None:
        """Close the dialog. This returns nothing, as a screen must not await its own dismissal."""
        self.dismiss(added)
