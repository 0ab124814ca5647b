"""Starts, forks and renames sessions. Each call blocks until DSH has answered."""

import uuid
from collections.abc import Iterable
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session, ask_web_host
from dshsuite.contracts.requests import ForkSession, Rename, StartSession
from dshsuite.contracts.session import Session, title_of
from dshsuite.contracts.tasks import NewTask
from dshsuite.errors import Refusal, UsageError
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _
from dshsuite.text import clean_message

LONGEST_TASK = 1_000_000
RECENT_FOLDERS = 20


def new_session_id() -> str:
    return f"session-{uuid.uuid4()}"


def settings_of(task: NewTask) -> dict[str, Any]:
    """Return the session's overrides, by dotted key."""
    chosen = {"tiers.mode": task.tier, "budgets.session": task.budget, "checks.command": task.check}
    return {key: value for key, value in chosen.items() if value is not None} | dict(task.settings)


def check_length(text: str) -> None:
    if len(text) > LONGEST_TASK:
        raise UsageError(_("A task has at most {count:,} characters.", count=LONGEST_TASK))


def check_task(control: Control, task: NewTask) -> None:
    """Refuse a task that could not start. Nothing is saved."""
    control.require_writable()
    if not clean_message(task.text):
        raise UsageError(_("The task is empty."))
    check_length(task.text)
    if not task.cwd or not typed_path(task.cwd).is_dir():
        raise UsageError(_("{path} is not a folder.", path=task.cwd))
    for key, value in settings_of(task).items():
        control.config.check(key, value, Scope(session="new"))


def start_session(control: Control, task: NewTask, session: str | None = None) -> str:
    """Start a session on the task, and return its id. Called again with that id, it starts nothing twice."""
    check_task(control, task)
    session, folder, text = session or new_session_id(), str(typed_path(task.cwd)), clean_message(task.text)
    for key, value in settings_of(task).items():
        control.config.set(key, value, Scope(folder, session))
    prompt = f"/graded {text}" if task.graded else text
    return ask_web_host(control, StartSession(session, folder, prompt, task.isolate, task.title))


def recent_folders(sessions: Iterable[Session], *, with_current: bool) -> list[str]:
    """Return folders to offer for a task: the current one unless it is the user's home, then the latest."""
    latest_first = sorted(sessions, key=attrgetter("updated_at"), reverse=True)
    here = str(Path.cwd())
    used = (each.copy_of or each.cwd for each in latest_first if not each.parent)
    leading = [here] if with_current and Path(here) != Path.home() else []
    existing = (folder for folder in dict.fromkeys((*leading, *used)) if folder and Path(folder).is_dir())
    return list(islice(existing, RECENT_FOLDERS)) or [here]


def finished_turns(session: Session) -> dict[int, str]:
    """Return the first message of each turn that has ended, by the turn's number."""
    from dshsuite.logs.transcript import Transcript, Utterance  # Slow to import.

    transcript = Transcript(session.folder or "")
    transcript.catch_up()
    entries = reversed(transcript.entries)
    prompts = {
        each.turn: each.text for each in entries if isinstance(each, Utterance) and each.kind == "user"
    }
    found = {turn.turn: prompts.get(turn.turn, "") for turn in transcript.turns if turn.end_seq is not None}
    if not found:
        raise Refusal(_("A session can only be forked at a turn that has ended."))
    return found


def fork_session(control: Control, source: Session, turn: int | None = None) -> str:
    """Copy a session to the end of a turn, by default its last finished one. Returns the new id."""
    if source.parent:
        raise Refusal(_("A subagent cannot be forked. Fork the session that started it."))
    session, title = new_session_id(), _("{title} (fork)", title=title_of(source, 60))
    ask_web_host(control, ForkSession(source.id, session, turn, title))
    return session


def rename_session(control: Control, session: Session, title: str) -> str:
    """Set a session's title in DSH's log, and return it as stored."""
    if not title.strip():
        raise UsageError(_("The title is empty."))
    return ask_session(control, session.id, Rename(title))
