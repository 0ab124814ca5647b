"""The text that replaces a result, with its note on what is missing."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from dshsuite.features.savings.result import Result
from dshsuite.features.savings.rules import apply
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping import entities
from dshsuite.features.savings.shaping.draft import Rendering
from dshsuite.features.savings.techniques import KIND_OF, Technique
from dshsuite.features.savings.texts import TEXTS
from dshsuite.i18n import _
from dshsuite.pricing.tokens import estimate

MIN_CHARS, MAX_CHARS = 120, 2_000_000
"""Shorter and longer results pass as they are."""
MIN_LAYOUT_CHARS = 400
MIN_SAVED_TOKENS = 5


class Reduction(Struct, frozen=True):
    text: str
    technique: Technique
    """The technique that removed the most."""
    before: int
    after: int
    lossless: bool = False
    original: Path | None = None
    """The file that the text names. It must be written before the model reads that."""
    rule: str | None = None


class Reducer(Struct, frozen=True):
    """Turns what the stages leave of a result into a reduction, if that is worth having."""

    result: Result
    settings: SavingsSettings
    tokens: int
    next_original: Callable[[], Path]

    def of_read(self, rendering: Rendering) -> Reduction | None:
        result, saved = self.result, +rendering.saved
        folded = any(KIND_OF[technique] == "dedupe" for technique in saved)
        if not result.window or (len(result.text) < MIN_LAYOUT_CHARS and not folded):
            return None
        notes = [TEXTS["footer.folded"]] if folded else []
        if "numbers" in saved:
            notes.append(TEXTS["footer.thinned"])
        footer = TEXTS.fill("footer.read_again", notes=" ".join(notes)) if notes else ""
        text = result.window.enclose(
            None if self.settings.level == "max" else result.short_path, rendering.lines, footer
        )
        return self._worthwhile(text, saved.most_common()[0][0] if notes else "layout", lossless=not notes)

    def of_output(self, rendering: Rendering) -> Reduction | None:
        if not rendering.saved:
            return None
        text, technique = "\n".join(rendering.lines), rendering.saved.most_common()[0][0]
        if set(rendering.saved) == {"paths"}:
            return self._worthwhile(text + self.result.remarks, technique, lossless=True)
        noise = ", ".join(TEXTS.fill(entry, count=count) for entry, count in rendering.noise.items())
        return self._with_original(
            text, TEXTS.fill("footer.left_out", what=noise) if noise else "", technique
        )

    def of_rule(self, rule: Rule, workspace: Path | None) -> Reduction:
        note = TEXTS.fill("footer.rule", rule=rule.id, count=self.result.content.count("\n") + 1)
        reduction = self._of_digest(apply.digest(rule, self.result, workspace), note, "rule", rule)
        if reduction is None:
            raise apply.Inapplicable(_("it saves too little"))
        return reduction

    def of_memory(self) -> Reduction | None:
        memory = self.settings.memory
        is_long = len(self.result.text) > memory.max_chars
        if self.settings.level != "max" or not is_long or not re.fullmatch(memory.tools, self.result.tool):
            return None
        return self._of_digest(*entities.compress(self.result, memory), "memory")

    def _of_digest(
        self, text: str, note: str, technique: Technique, rule: Rule | None = None
    ) -> Reduction | None:
        body = text.rstrip("\n").removesuffix(self.result.remarks.rstrip("\n"))
        reduction = self._with_original(body, note, technique, rule)
        enough = len(self.result.text) * (1 - self.settings.min_saved_ratio)
        return reduction if reduction and len(reduction.text) <= enough else None

    def _with_original(
        self, text: str, note: str, technique: Technique, rule: Rule | None = None
    ) -> Reduction | None:
        original = self.next_original()
        footer = TEXTS.fill("footer.original", notes=note and f"{note} ", path=original)
        # DSH's own client finds the exit status only at the very end.
        text = f"{text}\n{footer}" + self.result.remarks.rstrip("\n")
        return self._worthwhile(text, technique, original=original, rule=rule)

    def _worthwhile(
        self,
        text: str,
        technique: Technique,
        *,
        lossless: bool = False,
        original: Path | None = None,
        rule: Rule | None = None,
    ) -> Reduction | None:
        """Return the reduction if `text`, with its markers, saves enough and DSH would not cut it."""
        after, shorter = estimate(text), len(self.result.text) - len(text)
        least = 1 if lossless or technique == "numbers" else max(1, self.settings.min_saved_chars)
        if shorter < least or self.tokens - after < MIN_SAVED_TOKENS * (1 if lossless else 3):
            return None
        if self.result.is_spilled(text):  # DSH would cut out the lines that a marker or heading needs.
            return None
        return Reduction(
            text, technique, self.tokens, after, lossless, original, rule.edition if rule else None
        )
