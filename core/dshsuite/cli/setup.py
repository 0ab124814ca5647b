"""The `install`, `bundle`, `uninstall` and `doctor` commands."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.cells import set_cell_size
from rich.console import Console
from rich.prompt import Confirm

from dshsuite.cli.common import Flag, HomeOption, JsonOption, control_of, print_json, say, warn
from dshsuite.client import HomeControl, health
from dshsuite.client import install as installation
from dshsuite.client.repair import plan_repair
from dshsuite.client.rerouted import sessions_left_rerouted
from dshsuite.errors import UsageError
from dshsuite.features.plugins.api import repair, undo_repair
from dshsuite.features.queue.api import queued_tasks
from dshsuite.features.routing.api import describe_mode
from dshsuite.features.routing.api.adoption import adopt_settings
from dshsuite.features.routing.api.chains import TIERS, chain_of, describe_route
from dshsuite.home.bundled import BUNDLE, bundled_profiles
from dshsuite.home.copies import all_records
from dshsuite.i18n import _, ngettext

SESSIONS_SHOWN = 10
_MARKS = {"ok": _("ok"), "warning": _("warn"), "error": _("FAIL")}


def install(*, home: HomeOption = None) -> None:
    control = control_of(home)
    changed, path = installation.install(control), control.home.patch_file
    say(_("Installed in {path}.", path=path) if changed else _("Already installed in {path}.", path=path))
    for line in adopt_settings(control) if changed else ():
        say(line)
    tiers = control.config.settings().tiers
    say(_("The engine starts. Mode {mode}: {meaning}.", mode=tiers.mode, meaning=describe_mode(tiers.mode)))
    for tier in TIERS:
        say(f"  {_(tier)}: {describe_route(chain_of(control, tier)[0])}")
    say(_("A session on another provider, or on a model that you picked, stays there until you pick a tier."))
    say(_("A running web profile loads it by itself; restart any other DSH. Then open dshsuite-tui."))


def bundle(
    folder: Annotated[Path, Parameter(name="DIR", help=_("Where to write the tarball."))],
    /,
    *,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    from dshsuite.client.bundle import write_bundle

    control_of(home).require_writable()
    path = write_bundle(folder.expanduser().absolute())
    if json:
        print_json({"path": str(path)})
    else:
        say(str(path))
        warn(_("Install it with: dsh plugin --profile web add {path}", path=path))


def uninstall(*, home: HomeOption = None) -> None:
    control = control_of(home)
    _stop_unattended(control)
    path, rerouted = control.home.patch_file, sessions_left_rerouted(control)
    was_installed, bundled = installation.uninstall(control), bundled_profiles(control.home)
    if was_installed:
        say(_("Removed from {path}.", path=path))
    else:
        say(_("dshsuite was not installed in {path}.", path=path))
    for profile in bundled:
        command = f"dsh plugin --profile {profile} remove {BUNDLE}"
        say(_("It still runs as a bundle. To remove that too: {command}", command=command))
    if bundled or not was_installed:
        return
    say(_("A running web profile drops it by itself; restart any other DSH."))
    say(_("Open web sessions go back to their own model. Settings stay in {path}.", path=control.home.suite))
    if rerouted:
        say(
            ngettext(
                "{count} closed web session keeps its last model until you pick another in DSH:",
                "{count} closed web sessions keep their last model until you pick another in DSH:",
                len(rerouted),
            )
        )
        for session in rerouted[:SESSIONS_SHOWN]:
            say(f"  {session.model}  {session.title}")
        if len(rerouted) > SESSIONS_SHOWN:
            say("  ...")


def _stop_unattended(control: HomeControl) -> None:
    """Say what is left, as it would otherwise start, or be deleted with `suite`, unnoticed."""
    from dshsuite.client.unattended import stop_unattended_work

    if stop_unattended_work(control):
        say(_("The work in the background has been stopped."))
    if queued_tasks(control):
        say(_("Queued tasks go on when you next use dshsuite. See dshsuite queue."))
    if any(record.state == "ready" for record in all_records(control.home)):
        say(_("Isolated copies stay, and may hold unmerged work. See dshsuite copies."))


def doctor(
    *,
    fix: Annotated[
        Flag,
        Parameter(help=_("Mend patch files, duplicate ids, links and the installation, behind a backup.")),
    ] = False,
    yes: Annotated[Flag, Parameter(help=_("With --fix, do not ask after showing the changes."))] = False,
    dry_run: Annotated[Flag, Parameter(help=_("Show what --fix would change, and change nothing."))] = False,
    undo: Annotated[Flag, Parameter(help=_("Take back the latest --fix."))] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    control, tell = control_of(home), warn if json else say
    if undo and (fix or dry_run):
        raise UsageError(_("--undo goes with neither --fix nor --dry-run."))
    if undo:
        restored = undo_repair(control)
        if json:
            print_json({"restored": restored})
        for path in restored:
            tell(_("Restored {path}", path=path))
        return 0
    if fix or dry_run:
        _fix(control, tell, dry_run=dry_run, asks=not yes and sys.stdin.isatty())
    findings = health.all_checks(control)
    healthy = all(finding.level != "error" for finding in findings)
    if json:
        print_json({"healthy": healthy, "findings": findings})
    else:
        for finding in findings:
            say(f"{set_cell_size(_MARKS[finding.level], 5)} {finding.text} {finding.remedy}".rstrip())
    return 0 if healthy else 1


def _fix(control: HomeControl, tell: Callable[[str], None], *, dry_run: bool, asks: bool) -> None:
    if not dry_run:
        control.require_writable()
    plan = plan_repair(control)
    changes = plan.show()
    if not changes:
        return
    tell(changes)
    if dry_run or (
        asks and not Confirm.ask(_("Make these changes?"), default=False, console=Console(stderr=True))
    ):
        tell(_("Nothing was changed."))
    else:
        backup = repair(control, plan)
        tell(_("Mended. The backup is in {path}, and dshsuite doctor --undo restores it.", path=backup))
