"""Draws our borders and marks in ASCII. Every replacement is one cell wide, so no layout changes."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_REPLACEMENTS = {
    "-": "─━═╌╴╶╸╺▔−–—",
    "|": "│┃║▏▎▍▌▋▊▉▐▕",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛✓✔√",
    "#": "█▇▀■",
    "=": "▄▅▆▓",
    "_": "▁▂▃",
    ".": "░▒·",
    "~": "…≈",
    "*": "●★◆•",
    "o": "○◇◌☆",
    "x": "✕✗✘×",
    ">": "▶▸►→›»❯≥⏎↳",
    "<": "␍⤶◀◂←‹«≤",
    "v": "▼▾↓",
    "^": "▲▴↑",
    " ": "\N{NO-BREAK SPACE}",
    '"': "“”",
    "?": "\ufffd",
}
_TABLE = {ord(glyph): plain for plain, glyphs in _REPLACEMENTS.items() for glyph in glyphs}


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(_TABLE), style, control) for text, style, control in segments]
