"""What the panel and the CLI may do with graded runs, and read of them."""

from pathlib import Path

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session
from dshsuite.errors import Refusal
from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.decisions import decide
from dshsuite.features.graded.labels import (
    PROOF_GLYPHS,
    audit_figures,
    check_label,
    proof_remarks,
    proofs_label,
    remark_of,
    stage_label,
    verdict_label,
)
from dshsuite.features.graded.measure import measure_log
from dshsuite.features.graded.orders import NODE_VERBS, GradedOrder, Verb
from dshsuite.features.graded.report import markdown
from dshsuite.features.graded.run import PLANNING, WORKING, Mode, Node, PlanItem, Proof, Run
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.store import CheckRun, Runs
from dshsuite.home.paths import typed_path
from dshsuite.home.private import open_private
from dshsuite.i18n import _

__all__ = [
    "PLANNING",
    "PROOF_GLYPHS",
    "WORKING",
    "Audit",
    "CheckRun",
    "GradedOrder",
    "Mode",
    "Node",
    "PlanItem",
    "Proof",
    "Verb",
    "audit_figures",
    "check_label",
    "markdown",
    "measure_log",
    "proof_remarks",
    "proofs_label",
    "remark_of",
    "stage_label",
    "verdict_label",
]

DECISIONS: tuple[Verb, ...] = ("approve", "reject", *NODE_VERBS)


def audit_of(control: Control, session: str, known: Audit | None = None) -> Audit | None:
    """Return the session's run, or None if it has none. `known` is returned while it is up to date."""
    runs = Runs(control.db)
    row = runs.of_session(session)
    if row is None or row.stage == "off":
        return None
    settings = control.config.section(GradedSettings, Scope(row.project, session))
    if known and (known.row, known.settings) == (row, settings):
        return known
    return Audit.load(runs, row, control.config)


def needs_user(control: Control, session: str | None) -> bool:
    """Whether the session's run waits for an approval or a verdict, or cannot go on by itself."""
    audit = audit_of(control, session) if session else None
    return audit is not None and audit.need is not None


def give_order(control: Control, session: str, order: GradedOrder) -> str:
    """Have the session's engine carry out the order, and return its answer."""
    return ask_session(control, session, order)


def refused_orders(run: Run, node: Node | None) -> dict[str, str]:
    """Try each of the user's decisions on the run, and return the reasons of those that it refuses."""
    refused: dict[str, str] = {}
    for verb in DECISIONS:
        if node is None and verb in NODE_VERBS and run.stage in (*WORKING, "finished"):
            refused[verb] = _("Move to a group or an item first.")
            continue
        try:
            decide(run, GradedOrder(verb, "any reason", node.key if node else None), 0)
        except Refusal as refusal:
            refused[verb] = str(refusal)
    return refused


def stored_audit(control: Control, session: str, back: int = 0) -> Audit:
    """Return the session's current run, even if it is off. With `back`, return an archived one."""
    runs = Runs(control.db)
    row = runs.of_session(session, back)
    if row:
        return Audit.load(runs, row, control.config)
    if back:
        raise Refusal(_("That session's archive does not reach back so far."))
    raise Refusal(_("That session has had no graded run. /graded TASK starts one."))


def graded_sessions(control: Control) -> list[str]:
    """The sessions that have a run, the most recently changed first."""
    return [row.session for row in Runs(control.db).current_rows() if row.stage != "off"]


def export_report(audit: Audit, path: Path) -> str:
    """Write the Markdown report to a new file."""
    path = typed_path(path.parent) / path.name
    try:
        with open_private(path, "xb") as file:
            file.write(markdown(audit).encode())
    except FileExistsError:
        raise Refusal(_("{path} exists. Choose another name.", path=path)) from None
    return _("Wrote {path}", path=path)
