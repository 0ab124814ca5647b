"""The demo: the real DSH, adapter and engine in a temporary home. Only the model is scripted."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from dshsuite.contracts.models import PRO_MODEL
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.stage import Stage
from dshsuite.demo.stories import everyday, usage, visitor
from dshsuite.demo.web import WebDsh
from dshsuite.home import Home
from dshsuite.home.folders import delete_folder
from dshsuite.suite import FEATURES

REMEMBERED_REQUESTS = 50
OPENING = ("checkpoints", "checks", "graded", "steering")
"""The stories that the demo opens with. The others join one by one."""
OPENING_SECONDS = 30
JOINING_SECONDS = 12
DAILY_BUDGET = 1
PROVIDER_VARIABLES = ("DEEPSEEK_", "BACKUP_", "DSH_TELEMETRY_")
ALERTS = {"finished": False, "waiting": False, "bell": False, "desktop": "off"}
"""Most alerts are off, as scripted sessions should ring no bell."""
PRICES = [
    {"provider": "backup", "input": 0.1, "cache_read": 0.01, "output": 0.4},
    {"model": "deepseek-flash-preview", "input": 0.15, "cache_read": 0.003, "output": 0.6},
]
"""Invented prices for the demo's invented models."""


@contextmanager
def running_demo() -> Iterator[Home]:
    """Start DSH and the stories, and yield the temporary home."""
    with ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix="dshsuite-demo-")).resolve()
        cleanup.callback(delete_folder, folder)  # Windows keeps the databases that are still open.
        model = cleanup.enter_context(ScriptedModel(keep=REMEMBERED_REQUESTS))
        sandbox = Sandbox(folder, model)
        sandbox.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        model.default_title = ""
        # A DSH that the panel starts must not reach the user's own provider either.
        scripted = {name: value for name, value in sandbox.env.items() if name.startswith(PROVIDER_VARIABLES)}
        cleanup.enter_context(patch.dict(os.environ, scripted))
        sandbox.install()
        sandbox.add_backup_provider()
        stage = Stage(sandbox, cleanup.enter_context(WebDsh(sandbox)))
        cleanup.callback(model.stopped.set)
        stage.control.config.set("prices.models", PRICES)
        stage.control.config.set("tiers.strong.model", PRO_MODEL)  # So that a switch changes the model.
        stage.control.config.set("alerts", ALERTS)
        stage.control.config.set("budgets.day", DAILY_BUDGET)
        visitor.play(stage)  # First, as a later script wins.
        stories = {entry.folder: entry.load("story", "play") for entry in FEATURES if entry.has_story}
        for name in OPENING:
            stage.start(stories.pop(name))
        for place, story in enumerate([*stories.values(), usage.play, everyday.play_later]):
            stage.start(story, OPENING_SECONDS + place * JOINING_SECONDS)
        stage.pause(0.5)
        everyday.play(stage)  # Last, so that the panel's cursor starts on a session that keeps working.
        stage.pause(0.5)  # Until DSH has written its logs.
        yield sandbox.home
