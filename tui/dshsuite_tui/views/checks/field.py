"""The box for a new session's check."""

from contextlib import suppress
from pathlib import Path

from textual import getters, work
from textual.widgets import Input
from textual.worker import get_current_worker

from dshsuite.config.scope import Scope
from dshsuite.errors import Refusal
from dshsuite.features.checks.api import suggested_command
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp


class CheckField(Input):
    """While it is empty, it names the folder's own check, or offers one that the right arrow takes."""

    app = getters.app(BaseApp)
    _offer: str | None = None

    @work(thread=True, exclusive=True, group="checks")
    def offer_for(self, typed_folder: str) -> None:
        configured = offer = None
        with suppress(Refusal, OSError, ValueError, RuntimeError):  # The path may be half typed.
            folder = str(Path(typed_folder.strip()).expanduser().resolve())
            configured = self.app.control.config.settings(Scope(folder)).checks.command
            offer = None if configured else suggested_command(self.app.control, folder)
        if not get_current_worker().is_cancelled:
            self.call_later(self._show_offer, configured, offer)

    def action_cursor_right(self, select: bool = False) -> None:
        if self._offer and not self.value:
            self.insert_text_at_cursor(self._offer)
        else:
            super().action_cursor_right(select)

    def _show_offer(self, configured: str | None, offer: str | None) -> None:
        self._offer = offer
        unset = _("none, or press → for {command}", command=offer) if offer else _("none")
        self.placeholder = one_line(configured or unset)
