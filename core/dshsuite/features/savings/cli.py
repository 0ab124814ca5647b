"""`savings`: the ledger, and the replay of past sessions."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from cyclopts import App, Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    control_of,
    positive,
    print_json,
    print_table,
    say,
    warn,
    warn_of_bad_settings,
)
from dshsuite.cli.savings_rules import rules, warn_of_idle_rules
from dshsuite.cli.usage import read_logs
from dshsuite.features.savings.api import headline, rule_statuses, savings_report
from dshsuite.features.savings.report import Report
from dshsuite.features.savings.techniques import technique_label
from dshsuite.home.private import open_private
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_money

app = App(name="savings", help=_("Report what shorter tool results saved, net of overhead."))
app.command(rules)

Grouping = Annotated[Literal["technique", "tool", "session", "day"], Parameter(help=_("What each row is."))]
Days = Annotated[int | None, Parameter(metavar="N", validator=positive, help=_("Only the last N days."))]


@app.default
def ledger(
    *, by: Grouping = "technique", days: Days = None, json: JsonOption = False, home: HomeOption = None
) -> None:
    control = control_of(home)
    read_logs(control)
    report, statuses = savings_report(control, days), rule_statuses(control)
    if json:
        print_json(msgspec.to_builtins(report) | {"rules": statuses})
    elif report.net.entries or report.dry_run.entries:
        _print_report(report, by)
    else:
        warn(_("Nothing is booked yet. dshsuite savings replay shows what past sessions would have saved."))
    warn_of_idle_rules(statuses)


@app.command(help=_("Show what past sessions would have saved. It needs no install."))
def replay(
    *,
    level: Annotated[
        Literal["off", "safe", "max"] | None,
        Parameter(help=_("The level to try. Defaults to savings.level.")),
    ] = None,
    emit: Annotated[
        Path | None, Parameter(metavar="FILE", help=_("Write each result, before and after, as JSON lines."))
    ] = None,
    by: Grouping = "technique",
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    from dshsuite.client.replay import replay_home

    control = control_of(home)
    warn_of_bad_settings(control)
    with ExitStack() as stack:
        lines = stack.enter_context(open_private(emit, "wb")) if emit else None
        progress = stack.enter_context(_progress_bar())
        history = replay_home(
            control,
            level,
            progress,
            lambda result: lines and lines.write(msgspec.json.encode(result) + b"\n"),
        )
    for path in history.unreadable:
        warn(_("{path} could not be read to its end.", path=path))
    if json:
        print_json(
            msgspec.to_builtins(history.report)
            | {"sessions": history.sessions, "unreadable": history.unreadable}
        )
    elif history.sessions:
        say(ngettext("{count} session replayed.", "{count} sessions replayed.", history.sessions))
        _print_report(history.report, by)
        say(_("A replay counts neither re-reads nor dshsuite's own tools and prompt."))
    else:
        warn(_("No sessions in {path}.", path=control.home.session_logs))


def _print_report(report: Report, by: str) -> None:
    name_of: Callable[[str], str] = technique_label if by == "technique" else str
    rows = [(name_of(key), line) for key, line in getattr(report, f"by_{by}").items()]
    rows += [
        (_("net"), report.net),
        *[(_("dry runs, not in net"), report.dry_run)] * bool(report.dry_run.entries),
    ]
    heading = {"technique": _("technique"), "tool": _("tool"), "session": _("session"), "day": _("day")}[by]
    print_table(
        (heading, _("times"), _("tokens"), _("cached tokens"), _("money")),
        (
            (
                name,
                f"{line.entries:,}",
                f"{line.tokens:+,}",
                f"{line.carried:+,}",
                format_money(line.money, report.currency),
            )
            for name, line in rows
        ),
        right={1, 2, 3, 4},
    )
    say(headline(report))


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda _done, _total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(_("Replaying sessions"))
        yield lambda done, total: bar.update(task, completed=done, total=total)
