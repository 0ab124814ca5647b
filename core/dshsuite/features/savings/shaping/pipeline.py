"""Shortens one agent's results by dedupe, rules and compression, and remembers what the agent was shown."""

import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from dshsuite.features.savings.result import REMARKS_CHARS, Result
from dshsuite.features.savings.rules import apply
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.rules.patterns import TooSlow
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping import paths
from dshsuite.features.savings.shaping.outputs import OutputStages
from dshsuite.features.savings.shaping.reads import ReadStages, remember_written
from dshsuite.features.savings.shaping.reduction import MAX_CHARS, MIN_CHARS, Reducer, Reduction
from dshsuite.features.savings.shaping.shown import Shown
from dshsuite.pricing.tokens import estimate

log = logging.getLogger(__name__)

USERS_WORDS = frozenset({"ask_user_question", "exit_plan_mode"})
_LEFT_TO_DSH = re.compile(
    r"(?:The complete result could not be saved|Full formatted result stored at).*\s*\Z"
)
"""Ends a capped search, whose rest DSH stores only if it is untouched, or a result that DSH has cut."""


class Reread(Struct, frozen=True):
    """The model asked again for what a reduction had left out."""

    rule: str | None = None


class ShapeOutcome(Struct, frozen=True):
    tokens: int
    """The size of the result as DSH would have sent it."""
    change: Reduction | Reread | None = None


class EarlierReductions(Protocol):
    """What the pipeline asks about earlier reductions. An engine answers from its store, a replay itself."""

    def next_original(self) -> Path:
        """Return an unused path for a result's full text."""

    def recall(self, path: str) -> Reread | None:
        """Return a re-read if `path` is one of the stored originals."""

    def is_suspended(self, rule: Rule) -> bool: ...


class Pipeline:
    def __init__(self, earlier: EarlierReductions, workspace: Path | None) -> None:
        """Rules may open files in `workspace`."""
        self.shown = Shown()
        self._earlier = earlier
        self._workspace = workspace
        self._reduced_now: dict[int, Reread] = {}
        self._reduced_before: dict[int, Reread] = {}
        self._folded_now: dict[str | None, list[range]] = {}
        self._folded_before: dict[str | None, list[range]] = {}

    def next_step(self) -> None:
        """Start a step. A call that repeats one that was shortened in the last step is a re-read."""
        self._reduced_before, self._reduced_now = self._reduced_now, {}
        self._folded_before, self._folded_now = self._folded_now, {}

    def skip(self, result: Result) -> ShapeOutcome:
        """Take note of a result that goes to the model as it is."""
        self.shown.count_call(result.label)
        self.shown.set_view(result.path or result.call, None)
        return ShapeOutcome(estimate(result.stock_text))

    def shape(self, result: Result, settings: SavingsSettings) -> ShapeOutcome:
        """Shorten a result where that is safe and worthwhile. If a stage fails, it stays whole."""
        if result.is_error or result.tool in USERS_WORDS or len(result.text) > MAX_CHARS:
            return self.skip(result)
        if _LEFT_TO_DSH.search(result.text[-REMARKS_CHARS:]):
            return self.skip(result)
        is_reply = result.tool in ("write", "edit")
        if not is_reply and (len(result.text) < MIN_CHARS or (result.tool == "read" and not result.window)):
            return self.skip(result)
        try:
            outcome = self._shape_reply(result) if is_reply else self._shape_text(result, settings)
            self.shown.shrink()
        except Exception:
            log.exception("A %s result stays as it was", result.tool)
            self.shown.shrink(0)  # The failure may have left it half updated.
            return self.skip(result)
        return outcome

    def withdraw(self, result: Result) -> None:
        """Note that `result` went whole after all, so that a repeat of its call is no re-read."""
        self._reduced_now.pop(result.call, None)

    def _shape_reply(self, result: Result) -> ShapeOutcome:
        self.shown.count_call(result.label)
        remember_written(result, self.shown)
        tokens, reply = estimate(result.text), paths.short_reply(result)
        reduction = Reduction(reply, "replies", tokens, estimate(reply), lossless=True) if reply else None
        return ShapeOutcome(tokens, reduction)

    def _shape_text(self, result: Result, settings: SavingsSettings) -> ShapeOutcome:
        reducer = Reducer(result, settings, estimate(result.stock_text), self._earlier.next_original)
        stages = (
            ReadStages(result, result.window, self.shown)
            if result.window
            else OutputStages(result, self.shown)
        )
        reread = self._reread(result)
        reduction, is_digest = (None, False) if reread else self._reduce(reducer, stages)
        self.shown.count_call(result.label)
        hides_lines = is_digest if reduction else result.is_spilled(result.text)
        if hides_lines:
            self.shown.set_view(result.path or result.call, None)
        else:
            stages.remember(whole=reduction is None)
        if reduction and not reduction.lossless:
            self._reduced_now[result.call] = Reread(reduction.rule)
            if result.window and not is_digest:
                first, gaps = result.window.first, stages.draft.stretches()
                self._folded_now[result.path] = [
                    range(first + start, first + end) for start, end, gap in gaps if gap
                ]
        return ShapeOutcome(reducer.tokens, reread or reduction)

    def _reread(self, result: Result) -> Reread | None:
        """Return a re-read if the call asks for text that was just left out, or for a stored original."""
        if result.call in self._reduced_before:
            return self._reduced_before[result.call]
        if not (result.path and result.window):
            return None
        first, last = result.window.first, result.window.first + len(result.window.lines) - 1
        folds = self._folded_before.get(result.path, ()) if result.is_ranged else ()
        if any(first < fold.stop and last >= fold.start for fold in folds):
            return Reread()
        return self._earlier.recall(result.path)

    def _reduce(self, reducer: Reducer, stages: ReadStages | OutputStages) -> tuple[Reduction | None, bool]:
        """Return the reduction, and whether it is a digest, which keeps none of the result's own lines."""
        settings = reducer.settings
        stages.fold()
        is_repeat = any(gap and gap.technique == "repeat" for gap in set(stages.draft.gaps))
        digest = None if is_repeat else self._by_rule(reducer) or reducer.of_memory()
        if digest:
            return digest, True
        if isinstance(stages, ReadStages):
            thin = settings.level == "max" and settings.thin_numbers
            return reducer.of_read(stages.render(thin=thin)), False
        return reducer.of_output(stages.render()), False

    def _by_rule(self, reducer: Reducer) -> Reduction | None:
        result = reducer.result
        with suppress(TooSlow):  # The rules after it might be as slow.
            for rule in () if result.is_ranged else reducer.settings.rules:
                if apply.matches(rule, result) and not self._earlier.is_suspended(rule):
                    with suppress(apply.Inapplicable):
                        return reducer.of_rule(rule, self._workspace)
        return None
