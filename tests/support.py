"""Helpers that tests share."""

import asyncio
import json
import subprocess
import time
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

import psutil
import yaml
from deepseek_harness import DeepSeekHarness
from textual.notifications import Notify

from dshsuite.client import HomeControl
from dshsuite.config.parse import load_mapping
from dshsuite.contracts.hosts import ask_session, live_sessions, running_hosts
from dshsuite.demo.sandbox import dsh_command
from dshsuite.demo.web import WebDsh
from dshsuite.features.steering.messages import ListCommands
from dshsuite.home.files import write_atomically
from dshsuite.home.patch import PatchFile
from dshsuite.store.journal import Journal
from dshsuite_tui.app import SuiteApp

FLASH, PRO = "deepseek-flash", "deepseek-v4-pro"
FLASH_AND_PRO = {"cheap": {"model": FLASH}, "strong": {"model": PRO, "effort": "max"}}
PATIENCE = 30


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def write_settings(home, text=""):
    """Replace `config.yaml` with `text`, plus flash and pro as tiers, so that a model shows its tier."""
    settings = json.loads(json.dumps(load_mapping(home.config_file, text)))  # As plain data.
    settings["tiers"] = FLASH_AND_PRO | settings.get("tiers", {})
    home.prepare()
    write_atomically(home.config_file, yaml.safe_dump(settings))


def sdk_host(sandbox, **options):
    """A context manager for the sdk profile, which starts at its first use."""
    settings = {"model": FLASH, "cwd": str(sandbox.workspace()), "initialize_timeout_seconds": 90} | options
    return closing(DeepSeekHarness(dsh_home=str(sandbox.home.root), env=sandbox.env, **settings))


def headless(sandbox, task="Work."):
    command = [*dsh_command(), "--profile", "headless", task]
    return subprocess.run(command, env=sandbox.env, cwd=sandbox.workspace(), capture_output=True, timeout=120)


def engine_of(control):
    return psutil.Process(eventually(lambda: running_hosts(control)[0].engine_pid))


def faults_of(home):
    """Handlers that raised. The engine goes on without them, so tests have to look."""
    return [str(entry.text) for entry in Journal(HomeControl(home).db).of_kind("fault")]


def eventually(condition, patience=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


class ProbedWeb(WebDsh):
    """A web profile that says quickly which sessions are running."""

    # DSH's own `session/list` reads every log, which takes a fifth of a second in the home that tests share.
    PROBE = """
    export const inject = ["connection", "agents"];
    export function apply(ctx) {
      const running = () => ctx.agents.list().filter((it) => it.status === "running").map((it) => it.id);
      const route = { path: "/api/running", methods: ["GET"], requestBody: "buffered" };
      ctx.connection.fetch.register({ ...route, fetch: async () => Response.json(running()) });
    }
    """

    def __init__(self, sandbox):
        probe = sandbox.folder / "running.mjs"
        write_atomically(probe, self.PROBE)
        PatchFile(sandbox.home).put({"id": "running", "name": str(probe)})
        super().__init__(sandbox)

    def running(self):
        with self.opener.open(f"{self.url}/api/running") as response:
            return json.load(response)

    def is_running(self, session):
        return session in self.running()


class SettledWeb(ProbedWeb):
    """A web profile whose calls return only once the engine has stored what they caused."""

    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.control = HomeControl(sandbox.home)

    def create(self, *arguments, **options):
        session = super().create(*arguments, **options)
        eventually(lambda: session in live_sessions(self.control))
        return session

    def wait(self, session):
        super().wait(session)
        if session in live_sessions(self.control):
            ask_session(self.control, session, ListCommands())  # Its answer is written after earlier records.


class Panel:
    """The panel, seen and used as a person would."""

    def __init__(self, pilot, notifications):
        self.notifications = notifications
        self.pilot = pilot
        self.app = pilot.app
        self.press = pilot.press

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, f"the condition never held:\n{self.text}"
            await asyncio.sleep(0.02)
        return value

    async def shows(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def tells(self, text):
        """Wait for a notification. Unlike a look at the screen, this cannot come too late."""
        await self.until(lambda: any(text in message for message in self.notifications))

    async def select(self, session):
        """Put the cursor of the Sessions view on a session."""
        table = self.app.screen.table
        await self.until(lambda: any(row.id == session for row in table.rows))
        table.point_at(session)
        await self.until(lambda: self.app.selected == session)


@asynccontextmanager
async def open_panel(home, size=(120, 40), **options):
    notifications = []

    def note(message):
        if isinstance(message, Notify):
            notifications.append(message.notification.message)

    app = SuiteApp(HomeControl(home, **options))
    async with app.run_test(size=size, notifications=True, message_hook=note) as pilot:
        panel = Panel(pilot, notifications)
        await panel.until(lambda: panel.app.snapshot.indexing is None)
        yield panel
