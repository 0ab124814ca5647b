"""`install`, `uninstall` and `doctor`."""

from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import HomeOption, JsonOption, control_of, print_json, say
from dshsuite.control import health
from dshsuite.control import install as installation
from dshsuite.features.routing.modes import describe_mode
from dshsuite.i18n import _

_MARKS = {"ok": "ok   ", "warning": "warn ", "error": "FAIL "}


def install(*, home: HomeOption = None) -> None:
    """Add one row to DSH's patch file, after checking that the engine starts."""
    control = control_of(home)
    changed, path = installation.install(control), control.home.patch_file
    say(_("Installed in {path}.", path=path) if changed else _("Already installed in {path}.", path=path))
    tiers = control.config.settings().tiers
    say(_("The engine starts. Mode {mode}: {meaning}.", mode=tiers.mode, meaning=describe_mode(tiers.mode)))
    for name, tier in ((_("strong"), tiers.strong), (_("cheap"), tiers.cheap)):
        provider = tier.provider or _("the session's DeepSeek provider")
        say(_("  {tier}: {model} on {provider}", tier=name, model=tier.model, provider=provider))
    say(_("A session on another provider, or on a model that you picked, stays there until you pick a tier."))
    say(_("A running web profile loads it by itself; restart any other DSH. Then open dshsuite-tui."))


def uninstall(*, home: HomeOption = None) -> None:
    """Remove our row from DSH's patch file."""
    control = control_of(home)
    if installation.uninstall(control):
        say(_("Removed from {path}.", path=control.home.patch_file))
        say(
            _(
                "Web sessions keep the model that they last used. Settings stay in {path}.",
                path=control.home.suite,
            )
        )
    else:
        say(_("dshsuite was not installed in {path}.", path=control.home.patch_file))


def doctor(
    *,
    fix: Annotated[bool, Parameter(negative=(), help=_("Mend a missing or stale installation."))] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    """Check the installation. Exits with 1 if something is broken."""
    control = control_of(home)
    findings = health.all_checks(control)
    if fix and any(finding.check == "adapter" and finding.level == "error" for finding in findings):
        installation.install(control)
        findings = health.all_checks(control)
    healthy = all(finding.level != "error" for finding in findings)
    if json:
        print_json({"healthy": healthy, "findings": findings})
    else:
        for finding in findings:
            say(f"{_MARKS[finding.level]} {finding.text} {finding.remedy}".rstrip())
    return 0 if healthy else 1
