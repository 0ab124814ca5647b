"""A `read` loses only lines that the model already has."""

from array import array
from dataclasses import replace

from dshsuite.features.savings.shaping.draft import Draft, Gap, Rendering
from dshsuite.features.savings.shaping.result import Result, Window
from dshsuite.features.savings.shaping.shown import MAX_LINES, UNKNOWN, Run, Shown, View, hashes_of
from dshsuite.features.savings.techniques import Technique

MIN_FOLD_CHARS = 120
MIN_FOREIGN_FOLD_CHARS = 240
CLOSE_LOOK_LINES = 30
"""A read this short of lines that have changed is a close look, and is shown in one piece."""
NUMBER_EVERY = 20


class Reading:
    def __init__(self, result: Result, window: Window, shown: Shown) -> None:
        self.draft = Draft(window.lines, window.first)
        self._result = result
        self._window = window
        self._shown = shown
        self._hashes = hashes_of(window.texts)
        self._runs = shown.unchanged(result.path, self._expected(), window.first - 1)
        self._foreign: list[tuple[int, int, int]] = []

    def fold(self) -> None:
        """Hide what is unchanged. A line stays at each end of a fold, to say which text it stands for."""
        count, technique = len(self._hashes), self._technique()
        for run in () if count <= CLOSE_LOOK_LINES and len(self._runs) > 1 else self._runs:
            in_place = run.there == self._window.first - 1 + run.start
            start = run.start if in_place and run.start == 0 else run.start + 1
            end = run.end if in_place and run.end == count else run.end - 1
            if self.draft.size(start, end) >= MIN_FOLD_CHARS:
                self.draft.hide(start, end, Gap(technique, "gap.unchanged_range"))
        # Where the file is known, older text from elsewhere could hide that a change was undone.
        view, first = self._shown.view(self._result.path), self._window.first - 1
        if self._runs or (view and any(view.hashes[first : first + count])):
            return
        for start, end, _there, passage in self._shown.elsewhere(self._result.path, self._hashes):
            if passage and self.draft.size(start + 1, end - 1) >= MIN_FOREIGN_FOLD_CHARS:
                self.draft.hide(start + 1, end - 1, Gap("blocks", "gap.seen_range", passage.label))
                self._foreign.append((start + 1, end - 1, passage.key))

    def render(self, *, thin: bool) -> Rendering:
        """An empty line needs no number, and a tab no space before it. With `thin`, few lines have either."""
        window = self._window
        if thin:
            lines, round_one = list(window.texts), -window.first % NUMBER_EVERY
            lines[round_one::NUMBER_EVERY] = window.lines[round_one::NUMBER_EVERY]
        else:
            pairs = zip(window.lines, window.texts, strict=True)
            lines = [line.replace(" ", "", 1) if text[:1] == "\t" else text and line for line, text in pairs]
        lines[0], lines[-1] = window.lines[0], window.lines[-1]
        lean = Draft(lines, window.first)
        lean.gaps = self.draft.gaps
        rendering = lean.render()
        rendering.saved["numbers" if thin else "layout"] = sum(
            self.draft.size(*stretch) - lean.size(*stretch) for stretch in self.draft.shown()
        )
        return rendering

    def remember(self, *, whole: bool) -> None:
        result, count = self._result, len(self._hashes)
        old = self._shown.view(result.path) or View()
        keys = array("q", [result.key]) * count
        if not whole:
            for run in self._runs:
                keys[run.start : run.end] = old.keys[run.there : run.there + run.end - run.start]
            for start, end, key in self._foreign:
                keys[start:end] = array("q", [key]) * (end - start)
        for start, end in [(0, count)] if whole else self.draft.shown():
            keys[start:end] = array("q", [result.key]) * (end - start)
            self._shown.add_passage(result.key, result.path, result.label, self._hashes[start:end])
        self._shown.set_view(result.path, self._spliced(old, View(array("q", self._hashes), keys)))

    def _expected(self) -> list[int]:
        """The hashes, but for lines that the agent believes it has changed."""
        hashes, view = list(self._hashes), self._shown.view(self._result.path)
        text = self._result.content if view and view.edits else ""
        for replaced, inserted in view.edits if view else ():
            if (at := text.find(replaced)) >= 0 and not (replaced in inserted and inserted in text):
                first, count = text.count("\n", 0, at), replaced.count("\n") + 1
                hashes[first : first + count] = [UNKNOWN] * count
        return hashes

    def _technique(self) -> Technique:
        view, first = self._shown.view(self._result.path), self._window.first - 1
        known = view.hashes[first : first + len(self._hashes)] if view else ()
        if any(old not in (UNKNOWN, new) for old, new in zip(known, self._hashes, strict=False)):
            return "changes"
        return "repeat" if view and len(view.hashes) == len(known) == len(self._hashes) else "overlap"

    def _spliced(self, old: View, new: View) -> View | None:
        """The old view, with this window in place of the lines that it supersedes."""
        first, count = self._window.first - 1, len(new.hashes)
        if first + count > MAX_LINES // 4:
            return None
        runs = self._runs or [Run(0, count, first)]
        start = max(0, runs[0].there - runs[0].start) if first else 0
        end = max(start, runs[-1].there - runs[-1].start + count)
        if self._window.reaches_end:
            end = len(old.hashes)
        padding = array("q", [UNKNOWN]) * (start - len(old.hashes))
        return View(
            old.hashes[:start] + padding + new.hashes + old.hashes[end:],
            old.keys[:start] + padding + new.keys + old.keys[end:],
            [] if first == 0 and self._window.reaches_end else old.edits,
        )


def remember_written(result: Result, shown: Shown) -> None:
    """The text in a `write` or `edit` call is in the context too."""
    text = result.arguments.get("content" if result.tool == "write" else "new_string")
    if not isinstance(text, str):
        return
    hashes = hashes_of(text.removesuffix("\n").split("\n"))
    shown.add_passage(result.key, result.path, result.label, hashes)
    if result.path and "\nCreated file\n" in result.text:
        shown.set_view(result.path, View(array("q", hashes), array("q", [result.key]) * len(hashes)))
    elif (view := shown.view(result.path)) and result.tool == "write":
        written = set(hashes)
        view.hashes = array("q", (line if line in written else UNKNOWN for line in view.hashes))
    elif view:
        edit = (str(result.arguments.get("old_string")), text)
        shown.set_view(result.path, replace(view, edits=[*view.edits, edit]))
