"""Shortens a `read`, by leaving out only lines that the model already has."""

from array import array
from dataclasses import replace

from dshsuite.features.savings.result import Result, Window
from dshsuite.features.savings.shaping.draft import Draft, Omission, Rendering
from dshsuite.features.savings.shaping.shown import (
    MAX_LINES,
    UNKNOWN,
    Edit,
    KnownView,
    LineRun,
    Shown,
    hashes_of,
    repeats_within,
)
from dshsuite.features.savings.techniques import Technique
from dshsuite.features.savings.texts import TEXTS

MIN_FOLD_CHARS = 80
MIN_FOREIGN_FOLD_CHARS = 120
CLOSE_LOOK_LINES = 30
"""A read of at most this many lines is shown whole if some of them have changed."""
LOOKALIKE_LINES, DRIFT_LINES = 30, 60
NUMBER_EVERY = 50


class ReadStages:
    """The stages for one `read`: `fold`, then `render`, then `remember`."""

    def __init__(self, result: Result, window: Window, shown: Shown) -> None:
        self.draft = Draft(window.lines, window.first)
        self._result = result
        self._window = window
        self._shown = shown
        self._hashes = hashes_of(window.texts)
        self._view = shown.view(result.path) or KnownView()
        self._expected = self._without_undone_edits()
        runs = shown.unchanged(result.path, self._expected, window.first - 1)
        self._runs = [run for run in runs if not self._is_lookalike(run)]
        self._foreign: list[tuple[int, int, int]] = []

    def fold(self) -> None:
        """Hide what the agent has. A line stays at each end of a fold, to say which text it stands for."""
        is_close_look = len(self._hashes) <= CLOSE_LOOK_LINES
        if is_close_look and len(self._runs) > 1:
            return
        self._fold_unchanged()
        self._fold_seen(own_text=not is_close_look)
        self._fold_own_repeats()

    def render(self, *, thin: bool) -> Rendering:
        """Return the lines to show, with no number on empty ones. With `thin`, few lines have one."""
        window = self._window
        if thin:
            lines, first_numbered = list(window.texts), -window.first % NUMBER_EVERY
            lines[first_numbered::NUMBER_EVERY] = window.lines[first_numbered::NUMBER_EVERY]
        else:
            lines = [text and line for line, text in zip(window.lines, window.texts, strict=True)]
        lines[0], lines[-1] = window.lines[0], window.lines[-1]
        lean = Draft(lines, window.first)
        lean.gaps = self.draft.gaps
        rendering = lean.render()
        rendering.saved["numbers" if thin else "layout"] = sum(
            self.draft.size(*stretch) - lean.size(*stretch) for stretch in self.draft.shown()
        )
        return rendering

    def remember(self, *, whole: bool) -> None:
        """Record what the agent is shown. With `whole`, the folds were not used."""
        result, count = self._result, len(self._hashes)
        old = self._view
        keys = array("q", [result.key]) * count
        if not whole:
            for run in self._runs:
                keys[run.start : run.end] = old.keys[run.there : run.there + run.end - run.start]
            for start, end, key in self._foreign:
                keys[start:end] = array("q", [key]) * (end - start)
        for start, end in [(0, count)] if whole else self.draft.shown():
            keys[start:end] = array("q", [result.key]) * (end - start)
            self._shown.add_passage(
                result.key, result.path, result.label, self._hashes[start:end], self._window.first + start
            )
        self._shown.set_view(result.path, self._spliced(old, KnownView(array("q", self._hashes), keys)))

    def _fold_unchanged(self) -> None:
        technique = self._technique() if self._runs else "repeat"
        for run in self._runs:
            in_place = run.there == self._window.first - 1 + run.start
            start = run.start if in_place and run.start == 0 else run.start + 1
            end = run.end if in_place and run.end == len(self._hashes) else run.end - 1
            if self.draft.size(start, end) >= MIN_FOLD_CHARS:
                self.draft.hide(start, end, Omission(technique, "gap.unchanged_range"))

    def _fold_seen(self, *, own_text: bool) -> None:
        """Fold lines that another result shows.

        Changed lines fold only to the agent's own edits, as older text could hide that a change was undone.
        """
        path, first, known = self._result.path, self._window.first - 1, self._view.hashes
        authored = {edit.key for edit in self._view.edits if own_text}
        for start, end, there, passage in self._shown.passages_in(self._foldable()):
            if not passage or self.draft.size(start + 1, end - 1) < MIN_FOREIGN_FOLD_CHARS:
                continue
            is_first_seen = not any(known[first + start + 1 : first + end - 1])
            if passage.key in authored or (is_first_seen and passage.subject != path):
                source = self._shown.name_of(passage, there + 1, there + end - start - 1)
                self.draft.hide(start + 1, end - 1, Omission("blocks", "gap.seen_range", source))
                self._foreign.append((start + 1, end - 1, passage.key))

    def _fold_own_repeats(self) -> None:
        for start, end, there, _passage in repeats_within(self._foldable()):
            source_end = there + end - start
            is_above = source_end <= start and not any(self.draft.gaps[there:source_end])
            if is_above and self.draft.size(start + 1, end - 1) >= MIN_FOREIGN_FOLD_CHARS:
                first, last = self._window.first + there + 1, self._window.first + source_end - 2
                above = TEXTS.fill("source.above", first=first, last=last)
                self.draft.hide(start + 1, end - 1, Omission("blocks", "gap.seen_range", above))

    def _foldable(self) -> list[int]:
        foldable = list(self._expected)
        for start, end, gap in self.draft.stretches():
            if gap:
                foldable[start:end] = [UNKNOWN] * (end - start)
        return foldable

    def _is_lookalike(self, run: LineRun) -> bool:
        """Return whether this is a short match with a distant part of the file, and so a coincidence."""
        first = self._window.first - 1
        is_near = first - DRIFT_LINES < run.there < first + len(self._hashes) + DRIFT_LINES
        return not is_near and run.end - run.start < LOOKALIKE_LINES

    def _without_undone_edits(self) -> list[int]:
        """Return the hashes, with `UNKNOWN` for lines that the agent edited and that have changed back."""
        hashes = list(self._hashes)
        text = self._result.content if self._view.edits else ""
        for _key, replaced, inserted in self._view.edits:
            at = text.find(replaced)
            if at >= 0 and not (replaced in inserted and inserted in text):
                first, count = text.count("\n", 0, at), replaced.count("\n") + 1
                hashes[first : first + count] = [UNKNOWN] * count
        return hashes

    def _technique(self) -> Technique:
        view, first = self._view, self._window.first - 1
        known = view.hashes[first : first + len(self._hashes)]
        if any(old not in (UNKNOWN, new) for old, new in zip(known, self._hashes, strict=False)):
            return "changes"
        return "repeat" if len(view.hashes) == len(known) == len(self._hashes) else "overlap"

    def _spliced(self, old: KnownView, new: KnownView) -> KnownView | None:
        """Return the old view, with this window in place of the lines that it supersedes."""
        first, count = self._window.first - 1, len(new.hashes)
        if first + count > MAX_LINES // 4:
            return None
        runs = self._runs or [LineRun(0, count, first)]
        start = max(0, runs[0].there - runs[0].start) if first else 0
        end = max(start, runs[-1].there - runs[-1].start + count)
        if self._window.reaches_end:
            end = len(old.hashes)
        padding = array("q", [UNKNOWN]) * (start - len(old.hashes))
        return KnownView(
            old.hashes[:start] + padding + new.hashes + old.hashes[end:],
            old.keys[:start] + padding + new.keys + old.keys[end:],
            [] if first == 0 and self._window.reaches_end else old.edits,
        )


def remember_written(result: Result, shown: Shown) -> None:
    """Record the text of a `write` or `edit` call, which is in the context too."""
    text = result.arguments.get("content" if result.tool == "write" else "new_string")
    if not isinstance(text, str):
        return
    hashes = hashes_of(text.removesuffix("\n").split("\n"))
    shown.add_passage(result.key, result.path, result.label, hashes)
    view = shown.view(result.path) or KnownView()
    if result.path and "\nCreated file\n" in result.text:
        shown.set_view(result.path, KnownView(array("q", hashes), array("q", [result.key]) * len(hashes)))
    elif result.path and result.tool == "write":
        written = set(hashes)
        kept = array("q", (line if line in written else UNKNOWN for line in view.hashes))
        shown.set_view(result.path, KnownView(kept, view.keys, [Edit(result.key)]))
    elif result.path:
        edit = Edit(result.key, str(result.arguments.get("old_string")), text)
        shown.set_view(result.path, replace(view, edits=[*view.edits, edit]))
