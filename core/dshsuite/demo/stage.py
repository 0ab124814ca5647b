"""What a story of the demo uses to open sessions and script the model."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Line, ModelRequest, Reply, Say
from dshsuite.demo.web import WebDsh

THINKING_SECONDS = 2.5
WORD_SECONDS = 0.07


class Stage:
    """The DSH, scripted model and home in which the demo's stories play."""

    def __init__(self, sandbox: Sandbox, dsh: WebDsh) -> None:
        self.sandbox = sandbox
        self.model = sandbox.model
        self.dsh = dsh
        self.control = HomeControl(sandbox.home)

    def open(self, title: str, project: str, files: dict[str, str]) -> str:
        """Create a session in a project that holds `files`."""
        session = self.dsh.create(self.sandbox.workspace(project, files))
        self.model.titles[session] = title
        return session

    def open_endless(self, title: str, project: str, files: dict[str, str]) -> str:
        """Create a session for an endless script, with the repeat detector off."""
        session = self.open(title, project, files)
        self.control.config.set("budgets.repeats.action", "off", Scope(session=session))
        return session

    def act(self, session: str, prompt: str, lines: Iterable[Line], pace: float = THINKING_SECONDS) -> None:
        """Send a prompt, and have the model answer with `lines` at a believable pace. Does not wait."""
        self.model.follow(self.paced(lines, pace), lambda request: request.session == session)
        self.dsh.prompt(session, prompt)

    def paced(self, lines: Iterable[Line], pace: float = THINKING_SECONDS) -> Iterator[Line]:
        """Yield the lines, each delayed by `pace` seconds."""
        for line in lines:

            def think(request: ModelRequest, line: Line = line) -> Reply | None:
                self.pause(pace)
                reply = line(request) if callable(line) else line
                if isinstance(reply, Say) and reply.text:
                    return replace(reply, by_word=True, pause=WORD_SECONDS)
                return reply

            yield think

    def pause(self, seconds: float) -> bool:
        """Sleep for `seconds`. Returns False once the demo is closing."""
        return not self.model.stopped.wait(seconds)

    def until_idle(self, session: str) -> bool:
        """Wait for the session's turn to end. Returns False once the demo is closing."""
        while self.pause(1):
            if not self.dsh.is_running(session):
                return True
        return False

    def start(self, play: "Callable[[Stage], None]", delay: float = 0) -> None:
        """Run a story in a thread of its own, after `delay` seconds."""

        def perform() -> None:
            try:
                if self.pause(delay):
                    play(self)
            except Exception:
                if self.pause(1):  # A story that is cut off by the demo's end has not failed.
                    raise

        threading.Thread(target=perform, daemon=True).start()
