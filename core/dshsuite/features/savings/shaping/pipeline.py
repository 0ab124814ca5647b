"""One agent's results pass here once each: dedupe, rules, compression, remember."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from dshsuite.features.savings.rules import apply
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.rules.patterns import TooSlow
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping import paths
from dshsuite.features.savings.shaping.outputs import Output
from dshsuite.features.savings.shaping.reads import Reading, remember_written
from dshsuite.features.savings.shaping.reduction import MAX_CHARS, MIN_CHARS, Reducer, Reduction
from dshsuite.features.savings.shaping.result import REMARKS_CHARS, Result
from dshsuite.features.savings.shaping.shown import Shown
from dshsuite.features.savings.tokens import estimate

log = logging.getLogger(__name__)

USERS_WORDS = frozenset({"ask_user_question", "exit_plan_mode"})
_LEFT_TO_DSH = re.compile(
    r"(?:The complete result could not be saved|Full formatted result stored at).*\s*\Z"
)
"""DSH stores the rest of a capped search only if the result is untouched. A replay meets spilled ones."""


class Reread(Struct, frozen=True):
    """The model asked again for what a reduction had left out."""

    rule: str | None = None


class Outcome(Struct, frozen=True):
    tokens: int
    """Of the result as DSH would have sent it."""
    change: Reduction | Reread | None = None


class Keeper(Protocol):
    """What the pipeline needs to know of earlier reductions: from an engine's store, or in a replay."""

    def next_original(self) -> Path: ...

    def recall(self, path: str) -> Reread | None:
        """If `path` is one of the originals, what reading it amounts to."""

    def is_suspended(self, rule: Rule) -> bool: ...


class Pipeline:
    def __init__(self, keeper: Keeper, workspace: Path | None) -> None:
        """Rules may open files in `workspace`."""
        self._shown = Shown()
        self._unremembered: Callable[[], None] | None = None
        self._keeper = keeper
        self._workspace = workspace
        self._reduced_now: dict[int, Reread] = {}
        self._reduced_before: dict[int, Reread] = {}
        self._folded_now: dict[str | None, list[range]] = {}
        self._folded_before: dict[str | None, list[range]] = {}

    @property
    def shown(self) -> Shown:
        """The latest result enters it only now, so that its answer did not have to wait for that."""
        remember, self._unremembered = self._unremembered, None
        try:
            if remember:
                remember()
                self._shown.shrink()
        except Exception:
            log.exception("Without its latest result, nothing that the agent was shown can be relied on")
            self._shown = Shown()
        return self._shown

    def next_step(self) -> None:
        """The model is about to see the results so far. What it calls next is "straight after" them."""
        self._reduced_before, self._reduced_now = self._reduced_now, {}
        self._folded_before, self._folded_now = self._folded_now, {}

    def skip(self, result: Result) -> Outcome:
        """Take note of a result that goes to the model as it is."""
        self.shown.count_call(result.origin)
        self.shown.set_view(result.path or result.call, None)
        return Outcome(estimate(result.stock_text))

    def shape(self, result: Result, settings: SavingsSettings) -> Outcome:
        if result.is_error or result.tool in USERS_WORDS or len(result.text) > MAX_CHARS:
            return self.skip(result)
        if _LEFT_TO_DSH.search(result.text[-REMARKS_CHARS:]):
            return self.skip(result)
        is_reply = result.tool in ("write", "edit")
        if not is_reply and (len(result.text) < MIN_CHARS or (result.tool == "read" and not result.window)):
            return self.skip(result)
        try:
            return self._shape_reply(result) if is_reply else self._shape_text(result, settings)
        except Exception:
            log.exception("A %s result stays as it was", result.tool)
            return self.skip(result)

    def withdraw(self, result: Result) -> None:
        """The reduction of `result` was not used, so a repeat of its call is no re-read."""
        self._reduced_now.pop(result.call, None)

    def _shape_reply(self, result: Result) -> Outcome:
        self.shown.count_call(result.origin)
        self._unremembered = partial(remember_written, result, self.shown)
        tokens, reply = estimate(result.text), paths.short_reply(result)
        reduction = Reduction(reply, "replies", tokens, estimate(reply), lossless=True) if reply else None
        return Outcome(tokens, reduction)

    def _shape_text(self, result: Result, settings: SavingsSettings) -> Outcome:
        reducer = Reducer(result, settings, estimate(result.stock_text), self._keeper.next_original)
        stages = Reading(result, result.window, self.shown) if result.window else Output(result, self.shown)
        reread = self._reread(result)
        reduction, is_digest = (None, False) if reread else self._reduce(reducer, stages)
        self.shown.count_call(result.origin)
        hides_lines = is_digest if reduction else result.is_spilled(result.text)
        if hides_lines:
            self.shown.set_view(result.path or result.call, None)
        else:
            self._unremembered = partial(stages.remember, whole=reduction is None)
        if reduction and not reduction.lossless:
            self._reduced_now[result.call] = Reread(reduction.rule)
            if result.window and not is_digest:
                first, gaps = result.window.first, stages.draft.stretches()
                self._folded_now[result.path] = [range(first + a, first + b) for a, b, gap in gaps if gap]
        return Outcome(reducer.tokens, reread or reduction)

    def _reread(self, result: Result) -> Reread | None:
        if reread := self._reduced_before.get(result.call):
            return reread
        if not (result.path and result.window):
            return None
        first, last = result.window.first, result.window.first + len(result.window.lines) - 1
        folds = self._folded_before.get(result.path, ()) if result.is_ranged else ()
        if any(first < fold.stop and last >= fold.start for fold in folds):
            return Reread()
        return self._keeper.recall(result.path)

    def _reduce(self, reducer: Reducer, stages: Reading | Output) -> tuple[Reduction | None, bool]:
        """The reduction, and whether it is a digest, which shows none of the result's lines as they were."""
        settings = reducer.settings
        stages.fold()
        is_repeat = any(gap and gap.technique == "repeat" for gap in set(stages.draft.gaps))
        if not is_repeat and (digest := self._by_rule(reducer) or reducer.of_memory()):
            return digest, True
        if isinstance(stages, Reading):
            return reducer.of_read(
                stages.render(thin=settings.level == "max" and settings.thin_numbers)
            ), False
        return reducer.of_output(stages.render()), False

    def _by_rule(self, reducer: Reducer) -> Reduction | None:
        result = reducer.result
        with suppress(TooSlow):  # The rules after it might be as slow.
            for rule in () if result.is_ranged else reducer.settings.rules:
                if apply.matches(rule, result) and not self._keeper.is_suspended(rule):
                    with suppress(apply.Inapplicable):
                        return reducer.of_rule(rule, self._workspace)
        return None
