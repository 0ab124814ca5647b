"""The demo: the real DSH, adapter and engine in a temporary home. Only the model is scripted."""

import pkgutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from dshsuite import features
from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.contracts.models import PRO_MODEL
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Line, Reply, Request
from dshsuite.demo.web import WebDsh
from dshsuite.home import Home

THINKING_SECONDS = 2.5
REMEMBERED_REQUESTS = 50
OWN_STORIES = ("dshsuite.demo.stories.usage", "dshsuite.demo.stories.everyday")
"""The last is opened last, so that the panel's cursor starts on a session that keeps working."""
ALERTS = {"finished": False, "bell": False, "desktop": "off"}
"""So many sessions start at once that each alert of theirs would be a nuisance."""
PRICES = [
    {"provider": "backup", "input": 0.1, "cache_read": 0.01, "output": 0.4},
    {"model": "deepseek-flash-preview", "input": 0.15, "cache_read": 0.003, "output": 0.6},
]
"""Made up, like the models that they are for."""


class Stage:
    """What a story works with."""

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

    def open_for_good(self, title: str, project: str, files: dict[str, str]) -> str:
        """Create a session whose script has no end, and whose repeats are therefore no cause for alarm."""
        session = self.open(title, project, files)
        self.control.config.set("budgets.repeats.action", "off", Scope(session=session))
        return session

    def act(self, session: str, prompt: str, lines: Iterable[Line], pace: float = THINKING_SECONDS) -> None:
        """Send a prompt, and have the model answer with `lines` at a believable pace. Does not wait."""
        self.model.follow(self.paced(lines, pace), lambda request: request.session == session)
        self.dsh.prompt(session, prompt)

    def paced(self, lines: Iterable[Line], pace: float = THINKING_SECONDS) -> Iterator[Line]:
        for line in lines:

            def think(request: Request, line: Line = line) -> Reply | None:
                self.pause(pace)
                return line(request) if callable(line) else line

            yield think

    def pause(self, seconds: float) -> bool:
        """Returns False once the demo is closing."""
        return not self.model.stopped.wait(seconds)

    def until_idle(self, session: str) -> bool:
        """Wait for the session's turn to end. Returns False once the demo is closing."""
        while self.pause(1):
            if not self.dsh.is_running(session):
                return True
        return False

    def start(self, play: "Callable[[Stage], None]") -> None:
        def perform() -> None:
            try:
                play(self)
            except Exception:
                if self.pause(1):  # A story that is cut off by the demo's end has not failed.
                    raise

        threading.Thread(target=perform, daemon=True).start()


def _stories() -> list[Callable[[Stage], None]]:
    """The `play` function of each feature's story and of the demo's own, with the headliner last."""
    folders = pkgutil.iter_modules(features.__path__, f"{features.__name__}.")
    modules = [*(f"{folder.name}.story" for folder in folders), *OWN_STORIES]
    return [import_module(module).play for module in modules if find_spec(module)]


@contextmanager
def running_demo() -> Iterator[Home]:
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="dshsuite-demo-"))
        model = cleanup.enter_context(ScriptedModel(keep=REMEMBERED_REQUESTS))
        sandbox = Sandbox(Path(folder).resolve(), model)
        sandbox.install()
        sandbox.add_backup_provider()
        stage = Stage(sandbox, cleanup.enter_context(WebDsh(sandbox)))
        cleanup.callback(model.stopped.set)
        stage.control.config.set("prices.models", PRICES)
        stage.control.config.set("tiers.strong.model", PRO_MODEL)  # So that a switch changes the model.
        stage.control.config.set("alerts", ALERTS)
        *others, headliner = _stories()
        for play in others:
            stage.start(play)
        headliner(stage)
        stage.pause(0.5)  # Until DSH has written its logs.
        yield sandbox.home
