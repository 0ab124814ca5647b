"""A result's lines while the stages decide which of them the model needs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from dshsuite.features.savings.techniques import Technique
from dshsuite.features.savings.texts import TEXTS


@dataclass(frozen=True, eq=False)
class Omission:
    """Why some lines are not shown."""

    technique: Technique
    text: str
    """The key of its marker in the texts; for noise, the key of its entry in the footer."""
    source: str = ""

    @property
    def is_noise(self) -> bool:
        return self.text.startswith("noise.")


class Draft:
    def __init__(self, lines: list[str], first: int = 1) -> None:
        self.lines = lines
        self.first = first
        self.gaps: list[Omission | None] = [None] * len(lines)
        """For each line, None while it is shown."""

    def hide(self, start: int, end: int, gap: Omission) -> None:
        self.gaps[start:end] = [gap] * (end - start)

    def size(self, start: int, end: int) -> int:
        return sum(map(len, self.lines[start:end])) + end - start

    def stretches(self) -> Iterator[tuple[int, int, Omission | None]]:
        """Yield the start, end and gap of each run of lines that are shown or hidden together."""
        start = 0
        for gap, members in groupby(self.gaps):
            end = start + len(list(members))
            yield start, end, gap
            start = end

    def shown(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end, gap in self.stretches() if gap is None]

    def render(self) -> "Rendering":
        rendering = Rendering([], Counter(), Counter())
        for start, end, gap in self.stretches():
            if gap is None:
                rendering.lines.extend(self.lines[start:end])
                continue
            rendering.saved[gap.technique] += self.size(start, end)
            if gap.is_noise:
                rendering.noise[gap.text] += end - start
            else:
                span = {"first": self.first + start, "last": self.first + end - 1, "count": end - start}
                rendering.lines.append(TEXTS.fill(gap.text, source=gap.source, **span))
        return rendering


@dataclass
class Rendering:
    lines: list[str]
    saved: Counter[Technique]
    """Characters, by the technique that removed them."""
    noise: Counter[str]
    """Lines, by their entry in the footer."""
