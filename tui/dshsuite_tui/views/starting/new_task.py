"""The key that starts or queues a task, for any view that has it."""

import time
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakKeyDictionary

from textual.binding import Binding, BindingType

from dshsuite.i18n import _
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.screen import SuiteScreen

if TYPE_CHECKING:
    from dshsuite_tui.views.starting.form import Draft


class NewTaskScreen(SuiteScreen):
    """Its imports come late, so that they do not delay the panel's first rows."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "new", _("new"), tooltip=_("start a session on a task, or queue it"), id="new")
    ]
    WRITING_ACTIONS = frozenset({"new"})
    DEFAULT_START = ""

    _drafts: ClassVar["WeakKeyDictionary[BaseApp, list[Draft]]"] = WeakKeyDictionary()
    _last_folder: str | None = None

    @property
    def _unstarted(self) -> "list[Draft]":
        """Tasks that were typed and have not started, for the next dialog of any view."""
        return self._drafts.setdefault(self.app, [])

    def show_new(self, session: str) -> None:
        """Called when a session that was started here exists."""

    def action_new(self) -> None:
        self.ask_for_task(self._unstarted.pop() if self._unstarted else None)

    def ask_for_task(self, draft: "Draft | None", queued: str | None = None) -> None:
        """Open the dialog. With `queued`, its result replaces that task of the queue."""
        from dshsuite.client.starting import recent_folders
        from dshsuite.contracts.tasks import NewTask
        from dshsuite_tui.views.starting.form import Draft, TaskForm

        folders = recent_folders(self.app.snapshot.sessions, with_current=not self.app.demo)
        blank = Draft(NewTask("", self._last_folder or folders[0]), self.DEFAULT_START)
        form = TaskForm(draft or blank, folders, _("Queued task") if queued else _("New session"))

        def closed(wanted: Draft | None) -> None:
            if wanted:
                self._last_folder = wanted.task.cwd
                self.app.perform(lambda: self._carry_out(wanted, queued))
            elif form.draft.task.text.strip() and not queued:
                self._unstarted.append(form.draft)

        self.app.push_screen(form, closed)

    def _carry_out(self, wanted: "Draft", queued: str | None) -> str | None:
        from dshsuite.client.starting import start_session

        try:
            if wanted.start or queued:
                return self._queue(wanted, queued)
            self.app.tell(_("Starting…"))
            self.call_later(self.show_new, start_session(self.control, wanted.task))
        except Exception:
            self._unstarted.append(wanted)
            raise
        return None

    def _queue(self, wanted: "Draft", queued: str | None) -> str:
        from dshsuite.client.queueing import change_queued, enqueue, next_off_peak
        from dshsuite.features.queue.api import parse_start

        at = parse_start(wanted.start or "now", time.time())
        if queued:
            change_queued(self.control, queued, wanted.task, at)
        else:
            enqueue(self.control, wanted.task, at)
        start = at or next_off_peak(self.control)
        if start <= time.time():
            return _("Queued. It is due now.") if at else _("Queued. It is off-peak now, so it is due.")
        return _("Queued for {start}.", start=f"{datetime.fromtimestamp(start):%m-%d %H:%M}")
