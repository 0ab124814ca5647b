"""The `show` command: a session's conversation as Markdown."""

from collections.abc import Iterator
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    positive,
    print_json,
    say,
    warn,
)
from dshsuite.client.billing import biller_of
from dshsuite.client.conversation import TurnBills, label_of, outcome_of
from dshsuite.client.sessions import find_session
from dshsuite.contracts.session import title_of
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite.logs.transcript import Entry, ToolUse, Transcript, TurnHeading, Utterance
from dshsuite.text import backticks_around, fenced, one_line

_ONLY_IN_FULL = ("reasoning", "context")


def show(
    session: SessionArgument,
    /,
    *,
    turn: Annotated[int | None, Parameter(validator=positive, help=_("Only this turn, from 1."))] = None,
    full: Annotated[
        Flag, Parameter(help=_("Add reasoning, context, and each call with its result."))
    ] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    found = find_session(control, session)
    if found.state == "unreadable":
        raise Refusal(str(found.remark))
    transcript = Transcript(found.folder or "")
    transcript.catch_up()
    if turn and all(heading.turn != turn for heading in transcript.turns):
        raise Refusal(_("This session has no turn {number}.", number=turn))
    entries = [entry for entry in (*transcript.entries, *transcript.queued) if turn in (None, entry.turn)]
    biller_of(control).update_one(found.id, control.index.logs.get(transcript.folder))
    bills = TurnBills(control, found.id)
    if json:
        print_json([_as_json(entry, bills) for entry in entries])
    else:
        blocks = (block for entry in entries for block in _as_markdown(entry, bills, full))
        verdict = [f"**{one_line(str(found.check.text), 600)}**"] if found.check and not turn else []
        say("\n\n".join([f"# {title_of(found)}", *blocks, *verdict]))
    if transcript.is_damaged:
        warn(_("the rest of the log is damaged"))


def _as_json(entry: Entry, bills: TurnBills) -> dict[str, object]:
    place = {"turn": entry.turn, "at": entry.at}
    match entry:
        case TurnHeading():
            return {"kind": "turn", **place, "steps": entry.steps, "cost": bills.totals_of(entry).cost}
        case Utterance():
            return {"kind": entry.kind, **place, "text": entry.text}
    call = {"tool": entry.call.name, "arguments": entry.call.arguments or entry.call.body}
    result = {"result": entry.result and entry.result.text, "failure": entry.failure, "child": entry.child}
    return {"kind": "call", **place, **call, **result}


def _as_markdown(entry: Entry, bills: TurnBills, full: bool) -> Iterator[str]:
    match entry:
        case TurnHeading():
            yield f"## {bills.describe(entry)}"
        case ToolUse():
            yield from _call(entry, full)
        case Utterance(kind="user" | "queued" | "assistant"):
            yield f"### {label_of(entry).capitalize()}"
            yield entry.text.strip("\n")
        case Utterance(kind=kind) if full or kind not in _ONLY_IN_FULL:
            yield "\n".join(f"> {line}" for line in f"**{label_of(entry)}:** {entry.text}".splitlines())


def _call(use: ToolUse, full: bool) -> Iterator[str]:
    mark = "…" if use.result is None else "✕" if use.failure else "✓"
    outcome = _("subagent {id}", id=use.child) if use.child else outcome_of(use)
    yield f"- {mark} {_code(f'{use.call.name} {use.subject}'.strip())} · {outcome}"
    diff = use.diff()
    if diff:
        yield fenced("\n".join(diff), "diff")
    if full:
        yield fenced(use.text)


def _code(text: str) -> str:
    ticks = backticks_around(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
