"""Shortens the result of a command, a search or any tool other than `read`."""

import re
from array import array

from dshsuite.features.savings.result import SHELLS, Result
from dshsuite.features.savings.shaping import chatter, paths, programs
from dshsuite.features.savings.shaping.draft import Draft, Omission, Rendering
from dshsuite.features.savings.shaping.shown import UNKNOWN, KnownView, LineRun, Shown, hashes_of
from dshsuite.features.savings.techniques import Technique

MIN_FOLD_CHARS = 40
VERDICT_LINES = 2

_CONTEXT_LINE = re.compile(r"(?:\S{1,300}?\.\w+-)?\d+-")


class OutputStages:
    """The stages for one output: `fold`, `render`, `remember`. They leave DSH's closing remarks alone."""

    def __init__(self, result: Result, shown: Shown) -> None:
        self._result = result
        self._shown = shown
        self.draft = Draft(result.body.split("\n"))
        self._hashes = hashes_of(self.draft.lines)
        self._keys = array("q", [result.key]) * len(self._hashes)
        self._is_diff = "\n@@ -" in result.body
        self._is_search = programs.is_search(result.command)
        self._chatter_forms = programs.chatter_forms(result.command)
        self._quoted = self._quoted_hashes()
        self._always_shown: list[int] = []

    def fold(self) -> None:
        """Hide chatter and what the agent has seen, but not a run's first failures or its verdict."""
        result, shown = self._result, self._shown
        if self._chatter_forms:
            chatter.drop_chatter(self.draft, self._chatter_forms)
        if result.tool in SHELLS:
            chatter.count_repeats(self.draft)
        if self._chatter_forms or result.exit_code:
            verdict = range(len(self._hashes))[-VERDICT_LINES:]
            self._always_shown = [*chatter.first_failures(self.draft), *verdict]
        view = shown.view(result.call)
        is_identical = view is not None and view.hashes.tolist() == self._hashes
        if view and is_identical and not self._always_shown:
            self.draft.hide(0, len(self._hashes), Omission("repeat", "gap.identical"))
            self._keys = array("q", view.keys)
            return
        if view:
            self._fold_unchanged(view, "repeat" if is_identical else "changes")
        # Once the call is known, older text from elsewhere could hide that a change was undone.
        for hashes in filter(None, ([] if view else self._hashes, self._quoted)):
            for run in shown.passages_in(self._foldable(hashes)):
                self._fold_seen(run, by_sign=self._is_diff and hashes is self._quoted)

    def render(self) -> Rendering:
        rendering = self.draft.render()
        lines = self._with_shorter_paths(rendering.lines)
        saved = len("\n".join(rendering.lines)) - len("\n".join(lines))
        if saved > 0:
            rendering.saved["paths"], rendering.lines = saved, lines
        return rendering

    def remember(self, *, whole: bool) -> None:
        """Record what the agent is shown. With `whole`, the folds were not used."""
        result, known = self._result, array("q", self._hashes)
        for start, end, gap in [(0, len(known), None)] if whole else self.draft.stretches():
            if gap is None:
                self._keys[start:end] = array("q", [result.key]) * (end - start)
                for hashes in filter(None, (self._hashes, self._quoted)):
                    self._shown.add_passage(result.key, result.call, result.label, hashes[start:end])
            elif gap.technique == "noise":
                known[start:end] = array("q", [UNKNOWN]) * (end - start)
        self._shown.set_view(result.call, KnownView(known, self._keys))

    def _with_shorter_paths(self, lines: list[str]) -> list[str]:
        result = self._result
        if result.tool == "grep":
            return paths.relative(paths.number_matches(lines), result.cwd)
        if self._is_search:
            return paths.relative(paths.group_hits(lines), result.cwd)
        if result.tool == "glob" or programs.is_listing(result.command):
            # A count of "the line above" would seem to apply to a whole group.
            grouped = lines if chatter.REPEATED in self.draft.gaps else paths.group_listing(lines)
            return paths.relative(grouped, result.cwd)
        return lines

    def _fold_unchanged(self, view: KnownView, technique: Technique) -> None:
        for run in self._shown.unchanged(self._result.call, self._foldable(self._hashes)):
            if self._hide(run, Omission(technique, "gap.unchanged")):
                self._keys[run.start : run.end] = view.keys[run.there : run.there + run.end - run.start]

    def _foldable(self, hashes: list[int]) -> list[int]:
        foldable = [UNKNOWN if gap else line for line, gap in zip(hashes, self.draft.gaps, strict=True)]
        for at in self._always_shown:
            foldable[at] = UNKNOWN
        return foldable

    def _hide(self, run: LineRun, gap: Omission) -> bool:
        """Fold a run but for its first and last line, if that saves enough. Return whether it did."""
        worthwhile = self.draft.size(run.start + 1, run.end - 1) >= MIN_FOLD_CHARS + 2 * len(gap.source)
        if worthwhile:
            self.draft.hide(run.start + 1, run.end - 1, gap)
        return worthwhile

    def _quoted_hashes(self) -> list[int]:
        """Return the hashes of the lines that a diff or a search quotes, without their signs or numbers."""
        lines = self.draft.lines
        if self._is_diff:
            return [(hash(line[1:]) or 1) if line[:1] in "+- " else UNKNOWN for line in lines]
        if self._is_search and "--" in lines:
            prefixes = zip(lines, map(_CONTEXT_LINE.match, lines), strict=True)
            return [(hash(line[prefix.end() :]) or 1) if prefix else UNKNOWN for line, prefix in prefixes]
        return []

    def _fold_seen(self, run: LineRun, *, by_sign: bool) -> None:
        """Fold lines that another result shows. With `by_sign`, each fold of a diff keeps to one sign."""
        if not run.passage or run.passage.subject == self._result.call:
            return
        signs = "".join(line[:1] or " " for line in self.draft.lines[run.start : run.end])
        spans = [same.span() for same in re.finditer(r"\++|-+| +", signs)] if by_sign else [(0, len(signs))]
        for start, end in spans:
            source = self._shown.name_of(run.passage, run.there + start + 1, run.there + end - 1)
            part = LineRun(run.start + start, run.start + end, 0)
            if self._hide(part, Omission("blocks", "gap.seen", source)):
                self._keys[part.start : part.end] = array("q", [run.passage.key]) * (end - start)
