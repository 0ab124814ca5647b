"""How each entry of a conversation is laid out as lines, folded or in full."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from textual.content import Content

from dshsuite.client.conversation import label_of, outcome_of
from dshsuite.contracts.session import Session, state_label
from dshsuite.i18n import _, ngettext
from dshsuite.logs.transcript import ToolUse, Utterance
from dshsuite.pricing.money import format_cost
from dshsuite.text import one_line, printable, short_duration
from dshsuite_tui.widgets.markdown import indented, markdown_lines, wrapped
from dshsuite_tui.widgets.marks import MUTED

FOLDED_DIFF_LINES = 10
SHOWN_CHARACTERS = 40_000
"""Of a longer text only a part is laid out, as the whole would hold up scrolling."""

MESSAGES = ("user", "queued", "assistant")
_BAR = Content.styled("  │ ", MUTED)
_YOURS = Content.styled("┃ ", "$text-primary")
_DIFF_STYLES = {"+": "$text-success", "-": "$text-error"}
_TODO_MARKS = {"completed": ("✓ ", "$text-success"), "in_progress": ("▸ ", "$text-primary")}
_REMARK_STYLES = {"route": "$text-accent", "failure": "$text-error", "ending": "$text-warning"}

_markdown = lru_cache(maxsize=256)(markdown_lines)


def heading_line(text: str, width: int) -> Content:
    line = Content.assemble(("── ", MUTED), (text, "b"), (" " + "─" * width, MUTED))
    return line.truncate(width)


def utterance_lines(said: Utterance, width: int, is_open: bool, query: str) -> Iterable[Content]:
    """Messages are Markdown, and as they were typed when open. Anything else is folded to one line."""
    if said.kind not in MESSAGES:
        return _remark_lines(said, width, is_open, query)
    is_plain = is_open or len(said.text) > SHOWN_CHARACTERS
    lines = _plain(said.text, width - 2, query) if is_plain else _markdown(said.text, width - 2)
    if said.kind == "assistant":
        return indented(lines, Content("● "))
    note = [Content.styled(label_of(said), "$text-warning")] if said.kind == "queued" else []
    return indented([*note, *(line.stylize_before("b") for line in lines)], _YOURS, _YOURS)


def call_lines(use: ToolUse, child: Session | None, width: int, is_open: bool, query: str) -> list[Content]:
    """Return a line with the call's outcome, then its diff, and if it is open its arguments and result."""
    details = list(_diff_lines(use.diff(), width - _BAR.cell_length, is_open))
    if is_open:
        details += [
            Content.assemble(_TODO_MARKS.get(status, "○ "), one_line(text)) for status, text in use.todos()
        ]
        if not details or query:
            details += _plain(use.text.removeprefix(f"{use.call.name}\n"), width - _BAR.cell_length, query)
    return [_call_line(use, child, width), *indented(details, _BAR, _BAR)]


def _remark_lines(said: Utterance, width: int, is_open: bool, query: str) -> Iterator[Content]:
    style, label = _REMARK_STYLES.get(said.kind, MUTED), label_of(said)
    if is_open:
        yield Content.styled(f"▾ {label}", style)
        yield from indented(_plain(said.text, width - _BAR.cell_length, query), _BAR, _BAR)
    elif said.kind == "failure":
        yield from wrapped(Content.styled(f"✕ {one_line(said.text, 400)}", style), width)
    else:
        yield Content.styled(f"▸ {label}: {one_line(said.text)}", style).truncate(width, ellipsis=True)


def _call_line(use: ToolUse, child: Session | None, width: int) -> Content:
    mark, style = ("✕", "$text-error") if use.failure else ("✓", "$text-success")
    if use.result is None:
        mark, style = "…", "$text-warning"
    outcome = [outcome_of(use), *([short_duration(use.seconds)] if use.seconds >= 1 else [])]
    if child and not use.failure:
        outcome = [f"↳ {state_label(child.state)}", format_cost(child.cost, child.unpriced, child.currency)]
    end = Content.styled(f"  {' · '.join(outcome)}", style if use.failure else MUTED)
    end = end.truncate(width // 2, ellipsis=True)
    start = Content.assemble((mark, style), " ", (one_line(use.call.name, 40), "$text-secondary"), " ")
    start += use.subject
    return start.truncate(width - end.cell_length, ellipsis=True) + end


def _diff_lines(diff: list[str], width: int, is_open: bool) -> Iterator[Content]:
    is_cut = not is_open and len(diff) > FOLDED_DIFF_LINES + 1
    shown = "\n".join(islice(diff, FOLDED_DIFF_LINES if is_cut else None))[:SHOWN_CHARACTERS].split("\n")
    for line in shown if diff else ():
        content = Content.styled(printable("…" if line == "@@" else line), _DIFF_STYLES.get(line[:1], MUTED))
        if is_open:
            yield from content.expand_tabs(4).fold(width)
        else:
            yield content.expand_tabs(4).truncate(width, ellipsis=True)
    if len(shown) < len(diff):
        yield Content.styled(
            ngettext("{count} more line", "{count} more lines", len(diff) - len(shown)), MUTED
        )


def _plain(text: str, width: int, query: str) -> Iterator[Content]:
    """Yield the text as it is. Of a very long one, yield the part around the query, or else both ends."""
    if len(text) > SHOWN_CHARACTERS:
        half = SHOWN_CHARACTERS // 2
        found = text.lower().find(query.lower(), half - len(query)) if query else -1
        start = max(half, found - half // 2) if 0 <= found < len(text) - half else len(text) - half
        gap = f"\n[{_('Part of the text is left out here. Copying takes it all.')}]\n"
        parts = (
            text[:half],
            gap * (start > half),
            text[start : start + half],
            gap * (start + half < len(text)),
        )
        text = "".join(parts)
    return wrapped(Content(printable(text).strip("\n")), width)
