"""Checks of the installation, engines and settings. The panel runs the quick ones, and `doctor` all."""

import shutil
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.install import verify_engine
from dshsuite.config.scope import Scope
from dshsuite.contracts.hosts import running_hosts
from dshsuite.contracts.session import short_id
from dshsuite.errors import Refusal
from dshsuite.features.alerts.api import address_faults
from dshsuite.home.bundled import bundle_fault, bundled_profiles
from dshsuite.home.entry import installed_entry, missing_path
from dshsuite.home.gaps import Gap, gaps_since
from dshsuite.home.hosts import HostNote
from dshsuite.i18n import _, ngettext
from dshsuite.store.journal import Journal
from dshsuite.store.recovery import open_repaired, set_aside_copies
from dshsuite.text import date_and_time, first_few, one_line

RECENT_SECONDS = 600
FAULT_SECONDS = 86_400
FAULTS_SHOWN = 3
GAP_SECONDS = 7 * 86_400
SESSIONS_NAMED = 5
LOW_SPACE_BYTES = 20_000_000


class Finding(Struct, frozen=True):
    check: str
    level: Literal["ok", "warning", "error"]
    text: str
    remedy: str = ""


def quick_checks(
    control: HomeControl, sessions: Iterable[str] = (), gap_seconds: float = RECENT_SECONDS
) -> list[Finding]:
    """Run the checks that start no process. The settings files of `sessions` are checked too."""
    sessions = list(sessions)
    return [
        *_check_dsh(control),
        *_check_adapter(control),
        *_check_hosts(control),
        *_check_settings(control, sessions),
        *_check_gaps(control, gap_seconds),
        *_check_storage(control),
        *_check_alerts(control, sessions, thorough=False),
    ]


def all_checks(control: HomeControl) -> list[Finding]:
    """Run every check, including those that read all of `state.db` and start an engine."""
    repair_state(control)
    sessions = [unquote(path.stem) for path in control.home.session_configs.glob("*.yaml")]
    findings = quick_checks(control, sessions, GAP_SECONDS)
    if any(finding.check == "adapter" and finding.level == "ok" for finding in findings):
        findings += _check_engine(control)
    findings += _check_routes(control)
    findings += [each for each in _check_alerts(control, sessions, thorough=True) if each not in findings]
    findings += _check_faults(control)
    reported = {finding.text for finding in findings}
    return findings + [finding for finding in _check_profiles(control) if finding.text not in reported]


def repair_state(control: HomeControl) -> None:
    """Read all of `state.db`, and replace it if it is damaged. On a full disk it stays as it is."""
    if not control.readonly and control.home.state_file.exists():
        with suppress(sqlite3.Error, OSError, Refusal):
            open_repaired(control.home.state_file, thorough=True)
            control.db.revision()


def _check_profiles(control: HomeControl) -> Iterator[Finding]:
    from dshsuite.features.plugins.api import examine  # The panel never needs it.

    for fault in examine(control.home).faults:
        yield Finding(fault.check, fault.level, fault.text, fault.advice or _("Run dshsuite doctor --fix."))


def _check_routes(control: HomeControl) -> Iterator[Finding]:
    from dshsuite.features.providers.api import known_providers, unusable_routes
    from dshsuite.features.routing.api.chains import written_routes

    known = known_providers(control)
    for route, reason in unusable_routes(control, written_routes(control)).items():
        provider = route.provider or "deepseek"
        text = _(
            "{route} is unusable: {reason}.", route=route if route.provider else route.model, reason=reason
        )
        remedy = _("Run dshsuite providers add {name}.", name=provider)
        # The shell that starts DSH may export a key that this one lacks.
        is_certain = known.is_live or (route.provider and provider not in known.by_id)
        yield Finding("route", "error" if is_certain else "warning", text, remedy)


def _check_alerts(control: HomeControl, sessions: list[str], *, thorough: bool) -> Iterator[Finding]:
    projects = control.config.file(None).layers.projects
    scopes = [Scope(), *(Scope(str(each)) for each in projects), *(Scope(session=each) for each in sessions)]
    for fault in address_faults(control, scopes, thorough=thorough):
        yield Finding("alerts", "warning", fault, _("Mend alerts.send, then run dshsuite alerts test."))


def _check_dsh(control: HomeControl) -> Iterator[Finding]:
    home = control.home
    if (home.root / "profiles").is_dir() or home.session_logs.is_dir() or shutil.which("dsh"):
        yield Finding("dsh", "ok", _("DSH home: {path}", path=home.root))
    else:
        remedy = _(
            "Install DSH and run it once, or name its home with --home. To look around: dshsuite-tui --demo"
        )
        yield Finding("dsh", "warning", _("No DSH has run in {path}.", path=home.root), remedy)


def _check_adapter(control: HomeControl) -> Iterator[Finding]:
    try:
        entry = installed_entry(control.home)
    except (Refusal, OSError) as error:
        yield Finding("patch", "error", str(error), _("DSH does not boot until this is mended."))
        return
    remedy = _("Run dshsuite install.")
    gone = entry and missing_path(entry)
    bundled = bundled_profiles(control.home)
    # DSH turns off a row whose adapter is gone, and only then does a bundle take over.
    if bundled and (entry is None or gone == entry.get("name")):
        yield from _check_bundle(control, bundled)
        if gone:
            text = _("An old installation is left over: {path} is missing.", path=gone)
            yield Finding("bundle", "warning", text, _("Run dshsuite uninstall to remove it."))
    elif entry is None:
        yield Finding(
            "adapter", "error", _("dshsuite is not installed in DSH, so nothing is routed."), remedy
        )
    elif gone:
        yield Finding(
            "adapter", "error", _("Routing and guard are off: {path} is missing.", path=gone), remedy
        )
    else:
        yield Finding("adapter", "ok", _("Installed in {path}", path=control.home.patch_file))


def _check_bundle(control: HomeControl, versions: dict[str, str]) -> Iterator[Finding]:
    from importlib.metadata import version  # Slow to import.

    profiles = ", ".join(versions)
    yield Finding("adapter", "ok", _("Installed as a DSH bundle in: {profiles}", profiles=profiles))
    fault = bundle_fault(control.home)
    if fault:
        text = _("The bundle could not prepare its engine: {fault}.", fault=one_line(fault))
        yield Finding("bundle", "error", text, _("Mend that and restart DSH, or run dshsuite install."))
    ours = version("dshsuite")
    for profile, theirs in versions.items():
        if theirs != ours:
            text = _(
                "The bundle in {profile} is version {theirs}, and this command is {ours}.",
                profile=profile,
                theirs=theirs,
                ours=ours,
            )
            yield Finding("bundle", "warning", text, _("Upgrade the older one."))


def _check_hosts(control: HomeControl) -> Iterator[Finding]:
    notes = running_hosts(control)
    for note in notes:
        host = f"DSH {note.profile} ({note.pid})"
        yield from _check_engine_of(control, note, host)
        for part, reason in note.missing.items():
            yield Finding(
                "host", "warning", _("{part} is off in {host}: {reason}", part=part, host=host, reason=reason)
            )
    serving = sum(note.engine_pid is not None for note in notes)
    yield Finding(
        "hosts",
        "ok",
        ngettext("{count} DSH process is connected", "{count} DSH processes are connected", serving),
    )


def _check_engine_of(control: HomeControl, note: HostNote, host: str) -> Iterator[Finding]:
    remedy = _("See dshsuite doctor and {path}.", path=control.home.engine_logs)
    if note.too_old:
        text = _(
            "dshsuite is off in {host}: it is version {version}, and the oldest that works is {oldest}.",
            host=host,
            version=note.too_old.version,
            oldest=note.too_old.oldest,
        )
        yield Finding("version", "error", text, _("Upgrade DSH."))
    elif note.is_late:
        text = _("Routing and guard are off in {host} until its engine has started.", host=host)
        yield Finding("engine", "error", text, remedy)
    elif note.fault and not note.engine_pid:
        text = _(
            "Routing and guard are off in {host}. The engine failed: {fault}.", host=host, fault=note.fault
        )
        yield Finding("engine", "error", text, remedy)
    elif note.fault and time.time() - note.fault_at < RECENT_SECONDS:
        text = _("The engine of {host} was restarted: {fault}.", host=host, fault=note.fault)
        yield Finding("engine", "warning", text)


def _check_gaps(control: HomeControl, seconds: float) -> Iterator[Finding]:
    """Yield a finding for each reason why DSH ran without the engine within the last `seconds`."""
    by_reason: dict[str, list[Gap]] = defaultdict(list)
    for gap in gaps_since(control.home, time.time() - seconds):
        by_reason[one_line(gap.reason).rstrip(".")].append(gap)
    for reason, gaps in by_reason.items():
        text = _(
            "DSH {profile} ran without the engine, last on {time}: {reason}.",
            profile=gaps[0].profile,
            time=date_and_time(gaps[0].until),
            reason=reason,
        )
        yield Finding("gap", "warning", text, _name_sessions(gaps))


def _name_sessions(gaps: list[Gap]) -> str:
    sessions = list(dict.fromkeys(gap.session for gap in gaps if gap.session))
    if not sessions:
        return ""
    return ngettext(
        "{count} session went without routing, guard or budgets: {sessions}",
        "{count} sessions went without routing, guard or budgets: {sessions}",
        len(sessions),
        sessions=first_few([short_id(session) for session in sessions], SESSIONS_NAMED),
    )


def _check_settings(control: HomeControl, sessions: Iterable[str]) -> Iterator[Finding]:
    scopes = [Scope(), *(Scope(session=session) for session in sessions)]
    problems = dict.fromkeys(problem for scope in scopes for problem in control.config.problems(scope))
    for problem in problems:
        yield Finding("settings", "error", problem, _("The last good settings stay in force."))
    if not problems:
        yield Finding("settings", "ok", _("Settings are valid"))


def _check_storage(control: HomeControl) -> Iterator[Finding]:
    home = control.home
    with suppress(OSError):
        if shutil.disk_usage(home.suite).free < LOW_SPACE_BYTES:
            text = _("The disk that holds {path} is full.", path=home.suite)
            yield Finding(
                "disk", "error", text, _("Settings and check-ins cannot be saved. Free some space.")
            )
        for copy in set_aside_copies(home.state_file)[-1:]:
            text = _("state.db was damaged, and is kept as {path}. What was readable is in use.", path=copy)
            yield Finding("state", "warning", text, _("Delete the damaged copies to dismiss this."))


def _check_faults(control: HomeControl) -> Iterator[Finding]:
    """Report the handlers that raised. The engine continues without them, so nothing else shows it."""
    try:
        entries = Journal(control.db).of_kind("fault")
    except sqlite3.Error as error:
        yield Finding("state", "error", _("The journal cannot be read: {error}", error=error))
        return
    recent = Counter(str(entry.text) for entry in entries if time.time() - entry.at < FAULT_SECONDS)
    for fault, count in recent.most_common(FAULTS_SHOWN):
        text = ngettext(
            "{count} fault in the last day: {fault}.",
            "{count} faults in the last day: {fault}.",
            count,
            fault=fault,
        )
        yield Finding(
            "fault", "warning", text, _("The details are in {path}.", path=control.home.engine_logs)
        )


def _check_engine(control: HomeControl) -> Iterator[Finding]:
    entry = installed_entry(control.home)
    if entry is None or missing_path(entry):
        return  # A bundle tries its engine as it prepares it.
    try:
        verify_engine(str(entry["config"]["python"]))
    except Refusal as error:
        yield Finding("engine", "error", str(error))
    else:
        yield Finding("engine", "ok", _("The engine starts"))
