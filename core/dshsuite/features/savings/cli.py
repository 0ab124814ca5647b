"""`savings`: the ledger, the replay of past sessions, and the user's rules."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from cyclopts import App, Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    ProjectOption,
    control_of,
    positive,
    print_json,
    print_table,
    say,
    scope_of,
    warn,
    warn_of_bad_settings,
)
from dshsuite.cli.usage import read_logs
from dshsuite.client.balance import balance_lines, balance_of, unlisted_overhead
from dshsuite.client.billing import current_bills
from dshsuite.client.periods import Period
from dshsuite.errors import UsageError
from dshsuite.features.savings import api
from dshsuite.home.private import open_private
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_money

app = App(name="savings", help=_("Report what shorter tool results saved, net of overhead."))
rules = App(name="rules", help=_("List, try out and import your rules."))
app.command(rules)

Grouping = Annotated[Literal["technique", "tool", "session", "day"], Parameter(help=_("What each row is."))]
Days = Annotated[
    int | None, Parameter(metavar="N", validator=positive, help=_("Only the last N local days, with today."))
]


@app.default
def ledger(
    *, by: Grouping = "technique", days: Days = None, json: JsonOption = False, home: HomeOption = None
) -> None:
    control = control_of(home)
    read_logs(control)
    report = api.savings_report(control, current_bills(control), days)
    statuses = api.rule_statuses(control)
    balance = balance_of(control, *Period("", days).days(date.today()))
    if json:
        print_json(msgspec.to_builtins(report) | {"rules": statuses, "balance": balance})
    elif report.net.entries or report.dry_run.entries:
        _print_report(report, by)
        say(api.headline(report, with_bill=balance is None))
        for line in (*balance_lines(balance), *unlisted_overhead(balance)):
            say(line)
    else:
        warn(_("Nothing is booked yet. dshsuite savings replay shows what past sessions would have saved."))
    _warn_of_idle_rules(statuses)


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
    control = control_of(home)
    warn_of_bad_settings(control)
    with ExitStack() as stack:
        lines = stack.enter_context(open_private(emit, "wb")) if emit else None
        progress = stack.enter_context(_progress_bar())
        history = api.replay_home(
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
        say(api.headline(history.report))
        say(_("A replay counts neither re-reads nor dshsuite's own tools and prompt."))
    else:
        warn(_("No sessions in {path}.", path=control.home.session_logs))


@rules.default
@rules.command(name="list", help=_("Print each rule's record."))
def list_rules(*, project: ProjectOption = None, json: JsonOption = False, home: HomeOption = None) -> None:
    control = control_of(home)
    scope = scope_of(control, None, project)
    warn_of_bad_settings(control, scope)
    statuses = api.rule_statuses(control, scope)
    if json:
        print_json(statuses)
    elif statuses:
        rows = (
            (each.id, str(each.hits), str(each.rereads), f"{each.net:+,}", each.remark) for each in statuses
        )
        print_table((_("rule"), _("hits"), _("re-reads"), _("net tokens"), _("state")), rows, right={1, 2, 3})
    else:
        warn(_("There are no rules. Add savings.rules to {path}.", path=control.home.config_file))


@rules.command(help=_("Show what the rules make of a file, as if a tool had returned it."))
def preview(
    sample: Annotated[Path, Parameter(help=_("A file that holds a tool's result."))],
    /,
    *,
    tool: Annotated[str, Parameter(metavar="NAME", help=_("The tool that returned the sample."))] = "read",
    arg: Annotated[
        tuple[str, ...],
        Parameter(
            negative=(),
            metavar="NAME=VALUE",
            show_default=False,
            help=_("An argument of the call. May be repeated."),
        ),
    ] = (),
    project: ProjectOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    unnamed = [each for each in arg if "=" not in each]
    if unnamed:
        raise UsageError(_("Write --arg as NAME=VALUE, not {text}.", text=unnamed[0]))
    arguments = dict(each.split("=", 1) for each in arg)
    trials = api.preview_rules(control_of(home), (project or Path()).absolute(), sample, tool, arguments)
    if json:
        print_json(trials)
        return
    for trial in trials:
        if trial.text is None:
            say(_("{rule} does not apply: {reason}", rule=trial.rule, reason=trial.reason))
        else:
            say(
                _(
                    "{rule}: {before} → {after} tokens",
                    rule=trial.rule,
                    before=trial.before,
                    after=trial.after,
                )
            )
            say(trial.text)


@rules.command(name="import", help=_("Add the nodes of an edg.json to savings.rules."))
def import_rules(
    file: Annotated[Path, Parameter(help=_("The edg.json of dsh-memory-router."))],
    /,
    *,
    project: ProjectOption = None,
    home: HomeOption = None,
) -> int:
    control = control_of(home)
    scope = scope_of(control, None, project)
    imported, faults = api.import_rules(control, file, scope)
    for fault in faults:
        warn(fault)
    _warn_of_idle_rules(api.rule_statuses(control, scope))
    say(ngettext("Imported {count} rule.", "Imported {count} rules.", len(imported)))
    return 1 if faults and not imported else 0


def _warn_of_idle_rules(statuses: Iterable[api.RuleStatus]) -> None:
    for status in statuses:
        if status.state != "active":
            warn(_("Rule {rule} is {remark}.", rule=status.id, remark=status.remark))


def _print_report(report: api.SavingsReport, by: str) -> None:
    name_of: Callable[[str], str] = api.technique_label if by == "technique" else str
    rows = [(name_of(key), line) for key, line in getattr(report, f"by_{by}").items()]
    rows.append((_("net"), report.net))
    if report.dry_run.entries:
        rows.append((_("dry runs, not in net"), report.dry_run))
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
