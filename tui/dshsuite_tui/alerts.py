"""Alerts the user in the panel and through the terminal's escape sequences, which also work over SSH."""

import os
from collections.abc import Callable, Mapping

from textual.notifications import SeverityLevel

from dshsuite.client import HomeControl
from dshsuite.client.alerts import AlertWatch, PanelAlert
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line
from dshsuite_tui.feed import Snapshot

BELL, TERMINATOR = "\a", "\x1b\\"
SAVE_TITLE, RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"
MAX_TOASTS = 3
_SEVERITIES: dict[str, SeverityLevel] = {"finished": "information", "failed": "error"}


def dialect_of(environment: Mapping[str, str]) -> str:
    """Return the kind of notification that the terminal understands. OSC 9 is the most common."""
    term = environment.get("TERM", "")
    if "kitty" in term or "KITTY_WINDOW_ID" in environment:
        return "osc99"
    return "osc777" if term.startswith(("foot", "rxvt")) or "VTE_VERSION" in environment else "osc9"


def notification(text: str, dialect: str, environment: Mapping[str, str]) -> str:
    """Return the escape sequence for a desktop notification, wrapped for tmux if need be."""
    body = one_line(text)
    sequence = {
        "osc9": f"\x1b]9;dshsuite: {body}{BELL}",
        "osc99": f"\x1b]99;;dshsuite: {body}{TERMINATOR}",
        "osc777": f"\x1b]777;notify;dshsuite;{body.replace(';', ',')}{BELL}",
    }[dialect_of(environment) if dialect == "auto" else dialect]
    if "TMUX" in environment or environment.get("TERM", "").startswith("tmux"):
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + TERMINATOR
    return sequence


class Announcer:
    """Announces each new alert with a toast, and with the terminal's bell, title and notifications."""

    def __init__(
        self, control: HomeControl, notify: Callable[..., None], write_to_terminal: Callable[[str], None]
    ) -> None:
        self._control = control
        self._notify = notify
        self._write = write_to_terminal
        self._watch = AlertWatch(control)
        self._title = ""

    def observe(self, snapshot: Snapshot) -> None:
        """Announce what is new since the last snapshot."""
        if snapshot.indexing:
            return
        settings = self._control.config.settings().alerts
        alerts = self._watch.new_alerts(snapshot.sessions)
        self._show_title(_title(self._watch.waiting, self._watch.failed) if settings.title else "")
        if not alerts:
            return
        for alert in alerts[:MAX_TOASTS]:
            self._toast(alert)
        if settings.bell:
            self._write(BELL)
        if settings.desktop != "off":
            text = f"{alerts[0].title}: {alerts[0].text}"
            others = len(alerts) - 1
            if others:
                text = ngettext("{text} (and {count} more)", "{text} (and {count} more)", others, text=text)
            self._write(notification(text, settings.desktop, os.environ))

    def close(self) -> None:
        """Give the terminal its own title back."""
        self._show_title("")

    def _toast(self, alert: PanelAlert) -> None:
        severity = _SEVERITIES.get(alert.kind, "warning")
        timeout = 3 if severity == "information" else 8
        self._notify(f"{alert.title}: {alert.text}", severity=severity, timeout=timeout, markup=False)

    def _show_title(self, title: str) -> None:
        if title != self._title:
            before = "" if self._title else SAVE_TITLE
            self._write(f"{before}\x1b]2;{title}{BELL}" + ("" if title else RESTORE_TITLE))
            self._title = title


def _title(waiting: int, failed: int) -> str:
    counts = (
        waiting and _("{count} waiting", count=waiting),
        failed and _("{count} failed", count=failed),
    )
    return " · ".join([*(count for count in counts if count), "dshsuite"])
