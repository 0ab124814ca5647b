"""What other features ask the checkpoints about files."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

from dshsuite.contracts.messages import Hook, Record
from dshsuite.i18n import Phrase

RESTORE_ENTRY = "restore"
"""The kind of the journal's entry for a restore."""

_BY_PRODUCTS = re.compile(
    r"(^|/)(__pycache__|node_modules|\.venv|\.tox|\.nox|\.hypothesis|\.nyc_output|\.\w+_cache|htmlcov)/"
    r"|(^|/)(\.coverage|\.eslintcache|\.DS_Store)$|\.(pyc|log|tsbuildinfo)$"
)


def is_work(path: str) -> bool:
    """Return False for the caches and logs that merely running a program leaves behind."""
    return not _BY_PRODUCTS.search(path)


class FileHistory(Record, frozen=True):
    """What the checkpoints know about one file."""

    is_saved: bool
    """A checkpoint holds its present content, or will before the call runs. Otherwise it is unrecoverable."""
    is_made_by_session: bool = False
    """The session or one of its subagents created it, and nobody else has changed it since."""
    before_session: bytes | None = None
    """If only the session has changed it since: its content before the session's first change."""


class FileHistories(Hook[dict[str, FileHistory]], frozen=True):
    """What do the checkpoints know about these files? A file that the answer leaves out is not saved."""

    paths: tuple[str, ...]
    """Absolute, with forward slashes, and with no link among their folders."""


class MarkFiles(Hook[float], frozen=True):
    """Return the present moment, once all changes so far are recorded. The mark 0 is the session's start."""

    waits = True


class ChangedText(Record, frozen=True):
    """A changed file. A text is None where there was no file, and empty for a binary or unsaved one."""

    path: str
    """Relative to the workspace, with forward slashes."""
    before: str | None
    after: str | None
    diff: str


class WorkChanges(Record, frozen=True):
    files: tuple[ChangedText, ...] = ()
    gap: Phrase | None = None
    """Set if a call that may write ran without a checkpoint, so that changes may be missing."""
    unrecorded: Mapping[str, Sequence[str]] = {}
    """The paths that such calls named and that have changed since, each with those calls."""

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)

    def texts_over(self, others: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """Return the texts by path, before and after. Those of `others` that did not change are in both."""
        before = {**others, **{file.path: file.before for file in self.files}}
        after = {**others, **{file.path: file.after for file in self.files}}
        return _existing(before), _existing(after)


def _existing(texts: Mapping[str, str | None]) -> dict[str, str]:
    return {path: text for path, text in texts.items() if text is not None}


class ChangesSince(Hook[WorkChanges], frozen=True):
    """What did the session and its subagents change between two marks, in the paths that `includes` picks?"""

    waits = True
    since: float
    includes: Callable[[str], bool]
    until: float = math.inf


class PresentTexts(Hook[dict[str, str]], frozen=True):
    """What do the text files that `includes` picks hold, by their paths in the workspace?"""

    waits = True
    includes: Callable[[str], bool]


class TakeBack(Hook[str], frozen=True):
    """Restore what the session changed in some periods, on the user's order, and say what was done.

    If one of the files has changed since, it is a `Refusal`, and nothing is restored.
    """

    waits = True
    refusable = True
    periods: tuple[tuple[float, float], ...]
    """Each lies between two marks."""
