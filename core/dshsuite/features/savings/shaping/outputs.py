"""The result of a command, a search or any tool other than `read`."""

import re
from array import array

from dshsuite.features.savings.shaping import logs, paths
from dshsuite.features.savings.shaping.draft import Draft, Gap, Rendering
from dshsuite.features.savings.shaping.result import SEARCHES, SHELLS, SUBAGENTS, Result
from dshsuite.features.savings.shaping.shown import UNKNOWN, Run, Shown, View, hashes_of, repeats_within
from dshsuite.features.savings.techniques import Technique

MIN_FOLD_CHARS = 100
VERDICT_LINES = 3
REPEATED_FAILURE_LINES = 30
"""So many lines of failures are shown even if the agent has seen them."""
NOISE_LINES_OF_UNKNOWN_PROGRAM = 12
"""A few ticks in the output of a script may be its whole message."""
CUT_ABOVE_CHARS = {"log": 2_000, "output": 3_500}
VIEW_CUT_ABOVE_CHARS, VIEW_HEAD_CHARS, VIEW_TAIL_CHARS = 3_000, 1_200, 400

_LOSSY: frozenset[Technique] = frozenset({"noise", "logs", "views"})
_STATUS = re.compile(
    r"\[(?:stderr\]|exit code|Command finished|timed out|killed|stopped|sandbox|still running|status)"
)
_SEARCH = re.compile(r"\b(?:rg|[ef]?grep|ag)\s")
_LISTING = re.compile(r"\b(?:find|fd|ls|ls-files|ls-tree|rg|grep)\s|--name-only")
_GIT = re.compile(r"\bgit\s")
_CONTEXT_LINE = re.compile(r"(?:\S{1,300}?\.\w+-)?\d+-")


def status_lines(result: Result) -> list[str]:
    """DSH's own closing remarks on a command, such as its exit status."""
    return [line for line in result.text.rsplit("\n", 5)[-5:] if _STATUS.match(line) and line != "[stderr]"]


class Output:
    def __init__(self, result: Result, shown: Shown) -> None:
        self._result = result
        self._shown = shown
        self._is_run = result.nature in CUT_ABOVE_CHARS
        self._text = logs.as_displayed(result.text) if self._is_run else result.text
        self.draft = Draft(self._text.split("\n"))
        self._hashes = hashes_of(self.draft.lines)
        self._keys = array("q", [result.key]) * len(self._hashes)
        self._is_diff = "\n@@ -" in self._text
        self._quoted = self._quoted_hashes()
        self._failures: list[int] = []
        self._clipped: dict[int, str] = {}

    def drop_noise(self) -> None:
        result = self._result
        if self._is_run:
            logs.drop_noise(self.draft, at_least=1 if result.runs_a_job else NOISE_LINES_OF_UNKNOWN_PROGRAM)
            logs.drop_repeats(self.draft)
        elif self._is_diff and _GIT.search(result.command):
            logs.drop_diff_headers(self.draft)
        if self._is_run or result.exit_code or (result.runs_a_job and not self._is_diff):
            self._failures = logs.failure_lines(self.draft)

    def fold(self) -> None:
        """Hide what the agent has seen, but not the first failures or the verdict."""
        call, shown = self._result.call, self._shown
        if (view := shown.view(call)) and view.hashes.tolist() == self._hashes:
            self._fold_identical(view)
            return
        for run in shown.unchanged(call, self._foldable(self._hashes)) if view else ():
            if view and self._hide(run, Gap("changes", "gap.unchanged")):
                self._keys[run.start : run.end] = view.keys[run.there : run.there + run.end - run.start]
        # Once the call is known, older text from elsewhere could hide that a change was undone.
        for hashes in filter(None, ([] if view else self._hashes, self._quoted)):
            for run in shown.passages_in(self._foldable(hashes)):
                self._fold_seen(run, by_sign=self._is_diff and hashes is self._quoted)

    def cut(self, *, views: bool, min_ratio: float) -> None:
        draft, nature = self.draft, self._result.nature
        size, uncut = self._shown_size(), list(draft.gaps)
        if self._is_run and size > CUT_ABOVE_CHARS[nature]:
            keep = logs.essentials(draft, self._text, self._failures)
        elif views and nature == "view" and size > VIEW_CUT_ABOVE_CHARS:
            keep = logs.ends(draft, VIEW_HEAD_CHARS, VIEW_TAIL_CHARS)
            for at in self._failures:
                keep[at] = 1
        else:
            return
        long = [at for at, line in enumerate(draft.lines) if len(line) > logs.LONG_LINE_CHARS]
        # In the original, long lines are wrapped, and redrawn ones are not split.
        is_aligned = not long and len(draft.lines) == self._result.text.count("\n") + 1
        logs.cut(draft, keep, Gap(self._cutting, "gap.cut_range" if is_aligned else "gap.cut"))
        clipped = {at: logs.clip(draft.lines[at]) for at in long if not draft.gaps[at]}
        saved = size - self._shown_size() + sum(len(draft.lines[at]) - len(clipped[at]) for at in clipped)
        if saved < size * min_ratio:
            draft.gaps = uncut
        else:
            self._clipped = clipped

    def fold_own_repeats(self) -> None:
        """After any cut, so that what a marker points at is surely shown."""
        for run in repeats_within(self._foldable(self._hashes)) if self._is_run and not self._clipped else ():
            self._hide(run, Gap("blocks", "gap.above"))

    def render(self) -> Rendering:
        result, lines, clipped_chars = self._result, self.draft.lines, 0
        for at, clipped in self._clipped.items():
            clipped_chars += len(lines[at]) - len(clipped)
            lines[at] = clipped
        rendering = self.draft.render()
        if clipped_chars:
            rendering.saved[self._cutting] += clipped_chars
        if hidden := len(result.text) - len(self._text):
            rendering.saved["noise"] += hidden
            rendering.noise["noise.terminal"] = hidden
        lines = rendering.lines
        if result.nature == "view" and _SEARCH.search(result.command):
            lines = paths.group_hits(lines)
        elif result.tool == "grep":
            lines = paths.number_matches(lines)
        lists = result.tool in SEARCHES or (_LISTING.search(result.command) and not self._is_diff)
        if lists or self._is_run or result.tool in SUBAGENTS:
            lines = paths.relative(lines, result.cwd, anywhere=not lists or self._is_run)
        if lists and not self._is_run:
            lines = paths.group_listing(lines)
        if (saved := len("\n".join(rendering.lines)) - len("\n".join(lines))) > 0:
            rendering.saved["paths"], rendering.lines = saved, lines
        return rendering

    def remember(self, *, whole: bool) -> None:
        for at in () if whole else self._clipped:
            for hashes in filter(None, (self._hashes, self._quoted)):
                hashes[at] = UNKNOWN
        result, known = self._result, array("q", self._hashes)
        stretches = [(0, len(known), None)] if whole else self.draft.stretches()
        label = result.label
        for start, end, gap in stretches:
            if gap is None:
                self._keys[start:end] = array("q", [result.key]) * (end - start)
                for hashes in filter(None, (self._hashes, self._quoted)):
                    self._shown.add_passage(result.key, result.call, label, hashes[start:end])
            elif gap.technique in _LOSSY:
                known[start:end] = array("q", [UNKNOWN]) * (end - start)
        self._shown.set_view(result.call, View(known, self._keys))

    @property
    def _cutting(self) -> Technique:
        return "logs" if self._is_run else "views"

    def _fold_identical(self, view: View) -> None:
        """Only the lines that bear repeating stay: failures, the verdict and the exit status."""
        lines = self.draft.lines
        kept = {
            *self._failures[:REPEATED_FAILURE_LINES],
            *(at for at in range(len(lines))[-5:] if _STATUS.match(lines[at])),
        }
        if self._failures:
            kept.update(range(len(lines))[-VERDICT_LINES:])
        self.draft.hide(0, len(lines), Gap("repeat", "gap.unchanged" if kept else "gap.identical"))
        for at in kept:
            self.draft.gaps[at] = None
        for start, end, gap in list(self.draft.stretches()):
            if gap and kept and self.draft.size(start, end) < MIN_FOLD_CHARS:
                self.draft.gaps[start:end] = [None] * (end - start)
        self._keys = array("q", view.keys)

    def _foldable(self, hashes: list[int]) -> list[int]:
        foldable = [UNKNOWN if gap else line for line, gap in zip(hashes, self.draft.gaps, strict=True)]
        for at in self._failures[:REPEATED_FAILURE_LINES]:
            foldable[at] = UNKNOWN
        if self._result.tool in SHELLS:
            foldable[-VERDICT_LINES:] = [UNKNOWN] * len(foldable[-VERDICT_LINES:])
        return foldable

    def _hide(self, run: Run, gap: Gap) -> bool:
        """A line stays at each end of a fold, to say which text it stands for."""
        worthwhile = self.draft.size(run.start + 1, run.end - 1) >= MIN_FOLD_CHARS + 2 * len(gap.source)
        if worthwhile:
            self.draft.hide(run.start + 1, run.end - 1, gap)
        return worthwhile

    def _quoted_hashes(self) -> list[int]:
        """Lines of files that a diff or a search quotes, without their signs or numbers."""
        lines = self.draft.lines
        if self._is_diff:
            return hashes_of([line[1:] for line in lines])
        if "\n--\n" in self._text and _SEARCH.search(self._result.command):
            prefixes = zip(lines, map(_CONTEXT_LINE.match, lines), strict=True)
            return [hash(line[prefix.end() :]) or 1 if prefix else UNKNOWN for line, prefix in prefixes]
        return []

    def _fold_seen(self, run: Run, *, by_sign: bool) -> None:
        """In a diff, the lines at the ends of a fold must say whether it was added, removed or left."""
        if not (passage := run.passage) or passage.subject == self._result.call:
            return
        self._keys[run.start : run.end] = array("q", [passage.key]) * (run.end - run.start)
        if not by_sign:
            self._hide(run, Gap("blocks", "gap.seen", passage.label))
            return
        lines = self.draft.lines
        for same in re.finditer(
            r"\++|-+| +", "".join(line[:1] or " " for line in lines[run.start : run.end])
        ):
            start, end = run.start + same.start(), run.start + same.end()
            if same[0][0] == " " and lines[start - 1].startswith("@@"):
                self.draft.hide(start, end - 1, logs.CONTEXT)
            elif same[0][0] == " " and lines[end].startswith(("@@", "diff ")):
                self.draft.hide(start + 1, end, logs.CONTEXT)
            else:
                self._hide(Run(start, end, 0), Gap("blocks", "gap.seen", passage.label))

    def _shown_size(self) -> int:
        return sum(self.draft.size(start, end) for start, end in self.draft.shown())
