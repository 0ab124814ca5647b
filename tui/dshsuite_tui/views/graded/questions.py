"""What the Graded view asks before a decision."""

from dshsuite.features.graded.api import Audit, Node
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line

CHECKS_LISTED = 6
FLAGS_LISTED = 3


def approval_question(audit: Audit, name: str) -> str:
    commands, items = audit.run.commands, len(audit.run.items)
    lines = [
        ngettext("Approve {count} item for {name}?", "Approve {count} items for {name}?", items, name=name)
    ]
    lines.append(_("The engine will run these checks:") if commands else _("The plan has no checks."))
    lines += [f"$ {one_line(command, 60)}" for command in commands[:CHECKS_LISTED]]
    if len(commands) > CHECKS_LISTED or any(one_line(command, 60) != command for command in commands):
        lines.append(_("This list is shortened. The plan shows each check in full."))
    if commands and audit.settings.try_checks:
        lines.append(_("Each runs once now, to show which pass already."))
    unchecked = [item.title for item in audit.run.unchecked_items]
    if commands and unchecked:
        titles = one_line(", ".join(unchecked), 120)
        lines.append(_("No check ({count}): {titles}", count=len(unchecked), titles=titles))
    return "\n".join(lines)


def pass_question(node: Node) -> str:
    question = _("Pass {title}? The model can then check it in.", title=node.title)
    flags = [f"! {flag}" for flag in node.flags[:FLAGS_LISTED]]
    return "\n".join([question, _("This accepts its flags:"), *flags]) if flags else question


def revert_question(node: Node) -> str:
    return _("Reopen {title}, and restore the files that its work changed. Why?", title=node.title)
