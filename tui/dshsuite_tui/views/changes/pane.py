"""The files that the selected session has changed, in brief."""

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.session import Session
from dshsuite.features.checkpoints.api import ChangedFile, ChangeOverview, wording
from dshsuite.i18n import _
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.views.changes import marks
from dshsuite_tui.views.changes.following import OverviewReader
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title

SHOWN_FILES = 50
SHOWN_CAVEATS = 2


class ChangesPane(SessionPane):
    HELP = _("The files that the selected session has changed: added, modified or deleted.")

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._reader = OverviewReader(self, self._take)
        self._overview = ChangeOverview()
        self._is_working = False

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        if session is None:
            self._reader.forget()
            self._take(ChangeOverview())
            return
        self._is_working = session.state == "working"
        self._reader.follow(self.app.control, session)
        self._reader.request()
        hints = [_("{key} diff", key=self.app.key_of("changes", "D"))]
        if self.app.root_of(session).check is None:
            hints.insert(0, _("{key} add a check", key=self.app.key_of("checks", "C")))
        set_subtitle(self, " · ".join(hints))

    def on_resize(self) -> None:
        self._draw()

    def _take(self, overview: ChangeOverview) -> None:
        is_new, self._overview = overview is not self._overview, overview
        # While a session works, caveats come and go with each command, and the pane would flicker.
        has_content = bool(overview.files or overview.can_undo or (overview.caveats and not self._is_working))
        if has_content != self.display:
            self.display = has_content
            self.post_message(self.Toggled())
        if is_new:
            self._draw()

    def _draw(self) -> None:
        overview = self._overview
        set_title(self, f"{_('Changes')} · {marks.summary(overview)}")
        lines = marks.caveat_lines(overview.caveats)[:SHOWN_CAVEATS]
        lines += map(self._line, overview.files[:SHOWN_FILES])
        if len(overview.files) > SHOWN_FILES:
            lines.append(Content.styled(wording.more(len(overview.files) - SHOWN_FILES), MUTED))
        self.query_one(Text).show(Content("\n").join(lines or [Content.styled(_("All taken back."), MUTED)]))

    def _line(self, file: ChangedFile) -> Content:
        extent = marks.extent(file)
        room = max(4, self.content_size.width - extent.cell_length - 4)
        return Content(" ").join(
            (marks.letter(file), marks.name(file, room).truncate(room, pad=True), extent)
        )
