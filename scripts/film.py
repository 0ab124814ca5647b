"""Draws the panel's screen as an SVG: a still picture, or a loop that plays without a script."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate, groupby

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.app import App

CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 9, 18, 14, 8
FONT = "15px Menlo, Consolas, 'DejaVu Sans Mono', monospace"
WORDS = re.compile(r"\S+(?: \S+)*")
"""Text up to a wider gap. Viewers would collapse that, so each piece is placed by itself."""


def lines_of(app: App[None]) -> list[list[Segment]]:
    """Return what is on the screen, a dialog's backdrop included."""
    update = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    return list(Segment.split_lines(Segment.filter_control(app.console.render(update or ""))))


def text_of(app: App[None]) -> str:
    return "\n".join("".join(segment.text for segment in line) for line in lines_of(app))


class Film:
    """A line that occurs in several frames is stored once, which keeps the file small."""

    def __init__(self, columns: int, background: str) -> None:
        self._width = columns * CELL_WIDTH
        self._background = background
        self._classes: dict[str, str] = {}
        self._lines: dict[str, str] = {}
        self._frames: list[list[str]] = []
        self._seconds: list[float] = []

    def add(self, lines: Iterable[Sequence[Segment]], seconds: float = 0) -> None:
        drawn = ("".join([*self._backgrounds(line), *self._texts(line)]) for line in lines)
        self._frames.append([self._lines.setdefault(line, f"l{len(self._lines)}") for line in drawn])
        self._seconds.append(seconds)

    def svg(self, title: str) -> str:
        height = len(self._frames[0]) * CELL_HEIGHT
        outer_width, outer_height = self._width + 2 * MARGIN, height + 2 * MARGIN
        # The frames lie one below the other, and the animation moves them past the window.
        rows = (line for frame in self._frames for line in frame)
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {outer_width} {outer_height}">',
                f"<title>{escape(title)}</title>",
                f"<style>text{{font:{FONT}}}rect{{shape-rendering:crispEdges}}",
                *(f".{name}{{{rules}}}" for rules, name in self._classes.items()),
                f"{self._animation(height)}</style><defs>",
                *(f'<g id="{name}">{line}</g>' for line, name in self._lines.items()),
                f'</defs><rect width="100%" height="100%" rx="{MARGIN}" fill="{self._background}"/>',
                f'<svg x="{MARGIN}" y="{MARGIN}" width="{self._width}" height="{height}"><g id="reel">',
                "".join(f'<use href="#{line}" y="{at * CELL_HEIGHT}"/>' for at, line in enumerate(rows)),
                "</g></svg></svg>\n",
            ]
        )

    def _animation(self, height: int) -> str:
        *starts, total = accumulate(self._seconds, initial=0.0)
        if not total:
            return ""
        steps = "".join(
            f"{start / total:.2%}{{transform:translateY({-number * height}px)}}"
            for number, start in enumerate(starts)
        )
        return f"@keyframes play{{{steps}}}#reel{{animation:play {total:.1f}s step-end infinite}}"

    def _class(self, rules: str) -> str:
        return self._classes.setdefault(rules, f"c{len(self._classes)}")

    def _backgrounds(self, line: Sequence[Segment]) -> Iterator[str]:
        x = 0
        for colour, segments in groupby(line, lambda segment: _colours(segment.style)[1]):
            width = sum(segment.cell_length for segment in segments) * CELL_WIDTH
            if colour not in (None, self._background):
                name = self._class(f"fill:{colour}")
                yield f'<rect x="{x}" width="{width}" height="{CELL_HEIGHT}" class="{name}"/>'
            x += width

    def _texts(self, line: Sequence[Segment]) -> Iterator[str]:
        column = 0
        for rules, segments in groupby(line, lambda segment: _text_rules(segment.style)):
            text = "".join(segment.text for segment in segments)
            for words in WORDS.finditer(text):
                x = (column + cell_len(text[: words.start()])) * CELL_WIDTH
                place = f'x="{x}" y="{BASELINE}" textLength="{cell_len(words[0]) * CELL_WIDTH}"'
                yield f'<text {place} class="{self._class(rules)}">{escape(words[0], quote=False)}</text>'
            column += cell_len(text)


def _colours(style: Style | None) -> tuple[str | None, str | None]:
    """Return the colours of the text and of its background."""
    style = style or Style()
    front, back = (colour and colour.get_truecolor().hex for colour in (style.color, style.bgcolor))
    return (back, front) if style.reverse else (front, back)


def _text_rules(style: Style | None) -> str:
    style = style or Style()
    wanted = {
        "font-weight:bold": style.bold,
        "text-decoration:underline": style.underline,
        "opacity:.6": style.dim,
    }
    return ";".join([f"fill:{_colours(style)[0]}", *(rule for rule, is_on in wanted.items() if is_on)])
