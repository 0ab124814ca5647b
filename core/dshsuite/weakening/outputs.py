"""Rules on what the check printed before and after."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dshsuite.i18n import phrase
from dshsuite.weakening.change import Change
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import PATTERNS, has

COUNT_FIRST = re.compile(r"(?<![\w.])(\d{1,9}) (?:tests? (?=pass|fail|skip))?([a-z]+(?: failures?| out)?)")
NAME_FIRST = re.compile(r"([a-z]+(?: failures)?)(?:: *|=| +)(\d{1,9})\b(?![.:])")


class Tally(NamedTuple):
    ran: int
    lines: list[str]
    skipped: int = 0


def tally_of(output: str) -> Tally | None:
    """Return how many tests ran, by the runner's summary or else by its line for each test."""
    lines = [line for line in output.splitlines() if has("summary", line)]
    total = decided = skipped = 0
    for line in map(str.lower, lines):
        if has("summary_name_first", line):
            counts = [(name, int(count)) for name, count in NAME_FIRST.findall(line)]
        else:
            counts = [(name, int(count)) for count, name in COUNT_FIRST.findall(line)]
        total += sum(count for name, count in counts if has("total_word", name))
        decided += sum(count for name, count in counts if has("decided_word", name))
        skipped += sum(count for name, count in counts if has("skipped_word", name))
    if lines:
        return Tally(total - skipped if total else decided, lines, skipped)
    results = [line for line in output.splitlines() if has("result_line", line)]
    return Tally(len(results), results[-1:]) if results else None


def ran_as_many(change: Change) -> bool:
    """Return whether the outputs show that the product was changed, and no fewer tests pass it."""
    old, new = tally_of(change.before.output), tally_of(change.after.output)
    return bool(change.has_product_changed and old and new and new.ran >= old.ran > 0)


def _is_explained(old: Tally, new: Tally, change: Change) -> bool:
    """Return whether the tests that no longer run left the source, where the other rules judge them."""
    gone = len(change.before.tests) - len(change.after.tests)
    return change.has_product_changed and new.skipped <= old.skipped and 0 < new.ran >= old.ran - gone


def suspect_output(change: Change) -> Iterator[Flag]:
    """Flag fewer tests than before, none at all, and a failure that the exit status hides."""
    before, after = change.before.output, change.after.output
    old, new = tally_of(before), tally_of(after)
    if old and new and new.ran < old.ran and not _is_explained(old, new, change):
        lines = [
            ("", f"{sign} {line}") for sign, tally in (("-", old), ("+", new)) for line in tally.lines[-4:]
        ]
        yield from flags_by_file("fewer", phrase("fewer tests ran than before"), lines)
    elif old and old.ran and not new and after.strip() and has("summary", old.lines[-1]):
        lines = [("", f"- {old.lines[-1]}"), ("", f"+ {after.strip().splitlines()[-1]}")]
        yield from flags_by_file("no-summary", phrase("the runner's summary is gone from the output"), lines)
    elif _ran_nothing(after) and before and not _ran_nothing(before):
        lines = [("", f"+ {line}") for line in after.splitlines() if has("no_tests", line)]
        yield from flags_by_file("fewer", phrase("fewer tests ran than before"), lines)
    failures = (("", f"+ {line}") for line in change.after.failures)
    yield from flags_by_file("hidden-failure", phrase("the output still reports a failure"), failures)


def _ran_nothing(output: str) -> bool:
    """Return whether a runner found no tests, and no other part of the output says that some ran."""
    others = [line for line in output.splitlines() if not has("no_tests", line)]
    some_ran = any(line.startswith(("ok ", "FAIL")) or has("summary", line) for line in others)
    return not some_ran and PATTERNS["no_tests"].search(output) is not None
