"""Lays out Markdown as lines in the theme's colours. No character of the text is obeyed or lost."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len
from textual.content import Content

from dshsuite.text import printable
from dshsuite_tui.widgets.marks import MUTED

NARROWEST = 8
LONGEST_HIGHLIGHTED = 4_000
"""Longer code is not coloured, as that would hold up scrolling."""

# These rules would drop the tag in `List<T>`, the backslash in `C:\.venv`, or a line such as `[1]: source`.
_PARSER = MarkdownIt("js-default").disable(["entity", "escape", "image", "reference", "autolink"])
_PARSER.normalizeLink = _PARSER.normalizeLinkText = str  # type: ignore[method-assign, assignment]
_INLINE_STYLES = {"strong": "b", "em": "i", "s": "strike", "link": "u"}
_WORD = re.compile(r"\s*(?:[\u3400-\u9fff]|[^\s\u3400-\u9fff]+)[，。、；：！？）”]*")
"""A line may break before each of these. Chinese has no spaces, so each of its characters is one."""


def markdown_lines(text: str, width: int) -> list[Content]:
    """Return the lines of `text`, none wider than `width`."""
    try:
        return list(_blocks(SyntaxTreeNode(_PARSER.parse(printable(text))).children, width))
    except RecursionError:  # The parser does not limit how deeply emphasis is nested.
        return list(wrapped(Content(printable(text)), width))


def wrapped(content: Content, width: int) -> Iterator[Content]:
    """Yield the lines of `content`, broken between words where that is possible."""
    for line in content.expand_tabs(4).split(allow_blank=True):
        if line.cell_length <= width:
            yield line
            continue
        breaks, used = [], 0
        for word in _WORD.finditer(line.plain):
            used += cell_len(word[0])
            if used > width and word.start():
                letters = word[0].lstrip()
                breaks.append(word.end() - len(letters))
                used = cell_len(letters)
        for part in line.divide(breaks):
            yield from part.rstrip().fold(width)


def indented(lines: Iterable[Content], first: Content, rest: Content | None = None) -> Iterator[Content]:
    """Put `first` before the first line, and `rest` before the others; by default, as many spaces."""
    rest = Content.blank(first.cell_length) if rest is None else rest
    for number, line in enumerate(lines):
        yield (rest if number else first) + line


def _blocks(nodes: list[SyntaxTreeNode], width: int, *, is_tight: bool = False) -> Iterator[Content]:
    for number, node in enumerate(nodes):
        if number and not is_tight:
            yield Content()
        yield from _block(node, max(width, NARROWEST))


def _block(node: SyntaxTreeNode, width: int) -> Iterable[Content]:
    match node.type:
        case "heading":
            return wrapped(_inline(node).stylize("b $text-primary"), width)
        case "bullet_list" | "ordered_list":
            return (line for item in node.children for line in _list_item(item, width))
        case "blockquote":
            bar = Content.styled("│ ", MUTED)
            return indented(_blocks(node.children, width - 2), bar, bar)
        case "fence" | "code_block":
            lines = wrapped(_code(node.content.rstrip("\n"), node.info), width - 2)
            return (
                line.pad_left(1).truncate(width, pad=True).stylize_before("on $surface") for line in lines
            )
        case "table":
            return _table(node, width)
        case "hr":
            return [Content.styled("─" * width, MUTED)]
    return wrapped(_inline(node), width)


def _list_item(item: SyntaxTreeNode, width: int) -> Iterator[Content]:
    mark = f"{item.info}. " if item.info else "• "
    lines = list(_blocks(item.children, width - len(mark), is_tight=True))
    return indented(lines or [Content()], Content.styled(mark, "$text-primary"))


def _code(code: str, language: str) -> Content:
    if not language.strip() or len(code) > LONGEST_HIGHLIGHTED:
        return Content(code)
    from textual.highlight import highlight  # Slow to import.

    return highlight(code, language=language.split()[0])


def _table(table: SyntaxTreeNode, width: int) -> Iterator[Content]:
    rows = [[_inline(cell) for cell in row.children] for part in table.children for row in part.children]
    rows[0] = [cell.stylize("b") for cell in rows[0]]
    widths = [
        max(2, *(min(cell.cell_length, width) for cell in column)) for column in zip(*rows, strict=True)
    ]
    while sum(widths) + 2 * (len(widths) - 1) > width and max(widths) > 2:
        widths[widths.index(max(widths))] -= 1
    rows.insert(1, [Content.styled("─" * each, MUTED) for each in widths])
    for row in rows:
        for cells in zip_longest(*map(wrapped, row, widths), fillvalue=Content()):
            padded = (cell.truncate(each, pad=True) for cell, each in zip(cells, widths, strict=True))
            yield from Content("  ").join(padded).rstrip().fold(width)


def _inline(node: SyntaxTreeNode) -> Content:
    match node.type:
        case "text":
            return Content(node.content)
        case "code_inline":
            return Content.styled(node.content, "$text-accent")
        case "softbreak" | "hardbreak":
            return Content("\n")
    inner = Content().join(map(_inline, node.children))
    if node.type not in _INLINE_STYLES:
        return inner
    address = node.attrs.get("href")
    if node.markup.startswith("_") or _is_inside_a_word(node):  # As in `__init__.py`, `2*x*y` and `f[0](x)`.
        before, after = ("[", f"]({address})") if node.type == "link" else (node.markup, node.markup)
        return Content.assemble(before, inner, after)
    styled = inner.stylize(_INLINE_STYLES[node.type])
    return styled + Content.styled(f" ({address})", MUTED) if address and address != inner.plain else styled


def _is_inside_a_word(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    return bool(before and before.type == "text" and re.match(r"[A-Za-z0-9/]", before.content[-1:]))
