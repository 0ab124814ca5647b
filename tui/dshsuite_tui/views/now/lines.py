"""The lines of the Now pane. Each function fills a given room, and shows the most telling part."""

import re
from collections.abc import Sequence
from datetime import datetime

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from dshsuite.client.progress import Progress
from dshsuite.contracts.session import Session
from dshsuite.i18n import _
from dshsuite.logs.latest import LatestTurn, RunningCall, Todo
from dshsuite.text import clock_duration, one_line, printable
from dshsuite_tui.widgets.markdown import markdown_lines, wrapped
from dshsuite_tui.widgets.marks import MUTED, moment

SILENCE_SECONDS = 10
"""A provider that has sent nothing for this long is called silent."""
LONGEST_REPLY = 6_000
MAX_CALLS = 3
WARNING = "$text-warning"

_TERMINAL_STYLES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TODO_MARKS = {"completed": ("✓ ", "$text-success"), "in_progress": ("● ", "$text-primary")}


def working_lines(progress: Progress, turn: LatestTurn, now: float, width: int, height: int) -> list[Content]:
    """Return what runs or streams, with its time, above the end of its text or else the latest calls."""
    if progress.calls:
        heads = [_call_line(call, turn, now, width) for call in progress.calls[-MAX_CALLS:]]
        text = next((call.output for call in reversed(progress.calls) if call.output), "")
        room = height - len(heads)
        return heads + (_output_lines(text, width, room) or _done_lines(turn, room))
    silence = now - progress.heard_at
    if silence >= SILENCE_SECONDS and progress.phase in ("asking", "thinking", "writing", "calling"):
        head = _timed(Content.styled(_("the provider is silent"), f"b {WARNING}"), silence, width)
    else:
        style = f"b {WARNING}" if progress.phase == "retrying" else "b"
        head = _timed(Content.styled(_phase_label(progress), style), now - progress.since, width)
    text = "" if progress.phase == "calling" else progress.text
    if progress.phase == "writing":
        lines = _streamed_lines(text, width, height - 1)
    else:
        lines = _last_lines(text, MUTED, width, height - 1)
    return [head, *(lines or _done_lines(turn, height - 1))]


def logged_progress(session: Session, turn: LatestTurn) -> Progress:
    """Return what the log alone tells of a working session."""
    return Progress("preparing", session.updated_at, session.updated_at, "", (*turn.calls.values(),))


def resting_lines(session: Session, turn: LatestTurn, width: int, height: int) -> list[Content]:
    """Return why the session does not work, above the end of its last reply, or else its calls or prompt."""
    head = list(wrapped(_standing(session), width))[: max(1, height - 1)]
    room = height - len(head)
    if not turn.reply and turn.done:
        return head + _done_lines(turn, room)
    if not turn.reply:
        return head + list(wrapped(_prompt(turn, width * height), width))[:room]
    # The whole text is laid out where it can be, as its end alone may start inside a code block.
    is_short = len(turn.reply) <= LONGEST_REPLY
    lines = markdown_lines(turn.reply, width) if is_short else _last_lines(turn.reply, "", width, room + 1)
    if len(lines) > room:
        lines = [line for line in lines if line.plain.strip()]
    return head + lines[max(0, len(lines) - room) :]


def held_lines(until: float, key: str, width: int) -> list[Content]:
    held = _("held until {time}, when the peak price ends", time=f"{datetime.fromtimestamp(until):%H:%M}")
    return list(wrapped(Content.assemble((held, "b"), "\n", _("{key} lets it go on now.", key=key)), width))


def todo_lines(todos: Sequence[Todo], height: int) -> list[Content]:
    """Return the list from the current item on, or in a single line only that item."""
    open_items = [at for at, todo in enumerate(todos) if todo.status != "completed"]
    if not open_items or height < 1:
        return []
    current = next((at for at in open_items if todos[at].status == "in_progress"), open_items[0])
    count = _("to do {done}/{total}", done=len(todos) - len(open_items), total=len(todos))
    if height < 3:
        return [Content.assemble((f"{count} ", MUTED), one_line(todos[current].content))]
    first = max(0, min(current, len(todos) - height + 1))
    return [
        Content.styled(count, MUTED),
        *(
            Content.assemble(_TODO_MARKS.get(todo.status, ("○ ", MUTED)), one_line(todo.content))
            for todo in todos[first : first + height - 1]
        ),
    ]


def _standing(session: Session) -> Content:
    remark = one_line(str(session.remark or ""), 400)
    match session.state:
        case "waiting":
            return Content.styled(remark, f"b {WARNING}")
        case "failed":
            return Content.styled(_("failed: {error}", error=remark), "$text-error")
        case "crashed":
            return Content.styled(_("DSH stopped in the middle of a turn"), "$text-error")
        case "unreadable":
            return Content.styled(remark, "$text-error")
    if remark:  # A problem with its log.
        return Content.styled(remark, WARNING)
    if not session.turn_ended_at:
        return Content.styled(_("No turn yet."), MUTED)
    when = moment(session.turn_ended_at)
    if session.turn_ending == "completed":
        return Content.styled(_("finished {time}", time=when), MUTED)
    if session.turn_ending == "max-tokens":
        return Content.styled(_("cut off at the output limit {time}", time=when), WARNING)
    return Content.styled(_("stopped {time}", time=when), WARNING)


def _phase_label(progress: Progress) -> str:
    return {
        "preparing": _("working"),
        "asking": _("waiting for the model"),
        "thinking": _("thinking"),
        "writing": _("writing"),
        "calling": _("writing a call of {tool}", tool=one_line(progress.text, 40)),
        "retrying": _("the request failed; trying again"),
        "compacting": _("compacting the context"),
    }[progress.phase]


def _call_line(call: RunningCall, turn: LatestTurn, now: float, width: int) -> Content:
    label = Content.assemble((one_line(call.name, 40), "b $text-success"), " ", call.subject_within(turn.cwd))
    return _timed(label, now - call.since, width)


def _done_lines(turn: LatestTurn, height: int) -> list[Content]:
    """Return the calls that have ended, the latest first, or else the prompt."""
    lines = [
        Content.assemble(
            ("✓ ", MUTED) if went_well else ("✕ ", "$text-error"),
            (f"{one_line(call.name, 40)} {call.subject_within(turn.cwd)}", MUTED),
        )
        for call, went_well in reversed(turn.done)
    ]
    return (lines or [_prompt(turn, 200)])[: max(0, height)]


def _prompt(turn: LatestTurn, limit: int) -> Content:
    return Content.assemble((_("you: "), MUTED), one_line(turn.prompt, limit)) if turn.prompt else Content()


def _timed(label: Content, seconds: float, width: int) -> Content:
    time = f" {clock_duration(seconds)}"
    return label.truncate(max(1, width - len(time)), ellipsis=True, pad=True) + Content.styled(time, MUTED)


def _output_lines(output: str, width: int, height: int) -> list[Content]:
    """Return a command's last lines, without colours and what a carriage return has overwritten."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_STYLES.sub("", output).split("\n"))
    last = [line for line in lines if line.strip()][-height:] if height > 0 else []
    return [
        Content.styled(_without_middle(printable(line).expandtabs(4).rstrip(), width), MUTED) for line in last
    ]


def _without_middle(line: str, width: int) -> str:
    """Cut a long line in the middle, as its verdict is usually at one end."""
    if cell_len(line) <= width:
        return line
    start = width // 2
    return f"{set_cell_size(line, start)}…{set_cell_size(line[::-1], width - start - 1)[::-1]}"


def _streamed_lines(reply: str, width: int, height: int) -> list[Content]:
    """Return the end of a growing reply as Markdown, or as it is if that end may lie in a code block."""
    end = "\n".join(reply.split("\n")[-2 * height :])
    if "```" in reply or len(end) > LONGEST_REPLY or height < 1:
        return _last_lines(reply, "", width, height)
    lines = markdown_lines(end, width)
    return [line for line in lines if line.plain.strip()][-height:]


def _last_lines(text: str, style: str, width: int, height: int) -> list[Content]:
    if height < 1:
        return []
    paragraphs = [line for line in printable(text[-LONGEST_REPLY:]).split("\n") if line.strip()][-height:]
    lines = [line for paragraph in paragraphs for line in wrapped(Content(paragraph), width)]
    return [line.stylize(style) if style else line for line in lines[-height:]]
