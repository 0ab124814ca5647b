"""Applies every rule to a change."""

from collections.abc import Iterator

from dshsuite.i18n import phrase
from dshsuite.weakening.change import Change
from dshsuite.weakening.commands import changed_commands, commands_of, shadowed_runners
from dshsuite.weakening.evasions import (
    lost_statuses,
    new_markers,
    new_suppressions,
    replaced_subjects,
    unreached_assertions,
)
from dshsuite.weakening.evidence import Evidence, Flag, flags_by_file
from dshsuite.weakening.expectations import lost_assertions, lost_values
from dshsuite.weakening.outputs import suspect_output
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.records import changed_records
from dshsuite.weakening.runner_settings import changed_settings, relaxed_settings
from dshsuite.weakening.special_cases import special_cases
from dshsuite.weakening.tampering import tampered_tests


def _unread_tests(change: Change) -> Iterator[Flag]:
    paths = (path for path in change.paths if path in change.unread and path in change.before.files)
    lines = ((path, f"+ {path}") for path in paths if has("test_file", path) and has("code_file", path))
    return flags_by_file("too-large", phrase("a test file changed, and is too large to judge"), lines)


RULES = (
    _unread_tests,
    new_markers,
    lost_statuses,
    lost_assertions,
    lost_values,
    changed_records,
    unreached_assertions,
    replaced_subjects,
    tampered_tests,
    changed_commands,
    shadowed_runners,
    relaxed_settings,
    new_suppressions,
    special_cases,
    suspect_output,
)


def find_weakening(evidence: Evidence) -> list[Flag]:
    """Return the reasons to doubt a check that now passes. With none, the pass counts."""
    change = Change(evidence)
    return [flag for rule in RULES for flag in rule(change)] or list(_only_the_check_changed(change))


def _only_the_check_changed(change: Change) -> Iterator[Flag]:
    """Flag a failure that went away although the checked code is the same, whatever the means."""
    output = change.before.output
    has_failed = change.before.has_failed or any(
        PATTERNS[kind].search(output) for kind in ("finding", "low_coverage")
    )
    if not has_failed or PATTERNS["broken_setup"].search(output) or change.has_product_changed:
        return
    if PATTERNS["low_coverage"].search(output) and any(each.test for each in change.gained):
        return
    lines = []
    if not PATTERNS["finding"].search(output):  # A linter's finding in a test is mended in that test.
        lines += [each.line("-") for each in change.lost]
        lines += [each.line("+") for each in change.gained if change.touches_old_tests(each)]
    lost, gained = changed_settings(change)
    lines += [
        (each.path, f"{sign} {each.line}") for sign, side in (("-", lost), ("+", gained)) for each in side
    ]
    old, new = (commands_of(change.check, side.files) for side in (change.before, change.after))
    lines += [(each.path, f"+ {each.text}") for each in new if each not in old]
    if not lines and not change.gained and not PATTERNS["finding"].search(output):
        lines = [(path, f"+ {path}") for path in change.paths if has("test_file", path)]
    yield from flags_by_file(
        "check-only", phrase("the check changed, and the code that it checks did not"), lines
    )
