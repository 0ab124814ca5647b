"""`savings rules`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    ProjectOption,
    control_of,
    print_json,
    print_table,
    say,
    scope_of,
    warn,
    warn_of_bad_settings,
)
from dshsuite.errors import UsageError
from dshsuite.features.savings.api import RuleStatus, rule_statuses
from dshsuite.i18n import _, ngettext

rules = App(name="rules", help=_("List, try out and import your rules."))


@rules.default
@rules.command(name="list", help=_("Print each rule's record."))
def list_rules(*, project: ProjectOption = None, json: JsonOption = False, home: HomeOption = None) -> None:
    control = control_of(home)
    scope = scope_of(control, None, project)
    warn_of_bad_settings(control, scope)
    statuses = rule_statuses(control, scope)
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
    from dshsuite.client import savings_rules

    if unnamed := [each for each in arg if "=" not in each]:
        raise UsageError(_("Write --arg as NAME=VALUE, not {text}.", text=unnamed[0]))
    arguments = dict(each.split("=", 1) for each in arg)
    trials = savings_rules.preview(control_of(home), (project or Path()).absolute(), sample, tool, arguments)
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
    from dshsuite.client import savings_rules

    control = control_of(home)
    scope = scope_of(control, None, project)
    imported, faults = savings_rules.import_rules(control, file, scope)
    for fault in faults:
        warn(fault)
    warn_of_idle_rules(rule_statuses(control, scope))
    say(ngettext("Imported {count} rule.", "Imported {count} rules.", len(imported)))
    return 1 if faults and not imported else 0


def warn_of_idle_rules(statuses: Iterable[RuleStatus]) -> None:
    for status in statuses:
        if status.state != "active":
            warn(_("Rule {rule} is {remark}.", rule=status.id, remark=status.remark))
