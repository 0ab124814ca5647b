"""Rules for changes of which there is no diff, as they were made without a checkpoint."""

from collections.abc import Iterator, Mapping, Sequence

from dshsuite.i18n import phrase
from dshsuite.weakening.evidence import MAX_LINES, Evidence, Flag, flags_by_file
from dshsuite.weakening.outputs import tally_of
from dshsuite.weakening.patterns import has

_CHECK_FILES = ("test_file", "settings_file", "make_file", "snapshot_file")


def doubt_unrecorded(evidence: Evidence, calls: Mapping[str, Sequence[str]]) -> Iterator[Flag]:
    """Flag each file of the check that changed, and new skips. `calls` are those that named each path."""
    for path, naming in calls.items():
        if path.rpartition("/")[2] in evidence.check.replace("/", " ").split() or any(
            has(kind, path) for kind in _CHECK_FILES
        ):
            reason = phrase("a file of the check changed, with no checkpoint to say how")
            yield Flag("unrecorded", reason, path, tuple(f"+ {call}" for call in naming[-MAX_LINES:]))
    old, new = tally_of(evidence.output_before), tally_of(evidence.output_after)
    if new and new.skipped > (old.skipped if old else 0):
        reason = phrase("tests are skipped, with no checkpoint to say since when")
        yield from flags_by_file("unrecorded", reason, (("", f"+ {line}") for line in new.lines))
