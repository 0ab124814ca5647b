"""Locks as another process holds them, and sessions that work meanwhile. `bench.locks` runs it long."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import pairwise

from dshsuite.client import HomeControl
from dshsuite.demo.script import NO_SUCH_MODEL, bash, call
from dshsuite.home.files import locked
from dshsuite.home.hosts import read_notes
from dshsuite.store.journal import Journal
from tests.steering.support import BY_THE_TOKEN
from tests.support import FLASH, PRO, eventually, write_settings

GUARDED = bash("rm -r ./never-created$UNSET")
STEPS = 8
COMMAND_SECONDS = 45
"""Less than a call to DSH may take."""


@contextmanager
def state_locked(home, begin="BEGIN IMMEDIATE"):
    with (
        locked(home.state_file.with_suffix(".lock")),
        closing(sqlite3.connect(home.state_file, 30, isolation_level=None)) as connection,
    ):
        connection.execute(begin)
        yield


@contextmanager
def settings_locked(home):
    with locked(home.suite / "config.lock"), locked(home.suite / "patch.lock"):
        yield


class Workload:
    """Sessions that depend on the guard, a tier, a fallback and a budget."""

    def __init__(self, web):
        self.web, self.home, self.model = web, web.sandbox.home, web.sandbox.model
        write_settings(self.home, BY_THE_TOKEN)
        self._config = HomeControl(self.home).config
        self._config.set("tiers.strong.fallback", [{"provider": "backup", "model": "b1"}])
        self._config.set("budgets.repeats.action", "off")
        self.guarded = []
        self.step_seconds = []
        """From each request of a guarded turn to the next."""

    def run(self, lock, seconds):
        """Work under `lock` for at least this long, and assert that everything held."""
        web, engines = self.web, self._engines()
        switched, strong, paused = (web.create() for _session in range(3))
        web.command(strong, "/tier strong")
        web.command(paused, "/budget 1 pause")
        with ThreadPoolExecutor(1) as user:
            with lock(self.home):
                end = time.monotonic() + seconds
                switch = user.submit(self._switch, switched, after=max(0, seconds - COMMAND_SECONDS))
                self.model.script(call("glob", pattern="*"), session=paused)
                web.prompt(paused, "Spend")
                self._fall_back(strong)
                self.work_until(end)
                assert web.is_running(paused)
                assert len(self.model.of(paused)) == 1
            assert switch.result()["kind"] == "success"
        web.cancel(paused)
        web.run(switched, "Hello")
        assert self.model.requests[-1].model in (PRO, "b1")
        assert self._engines() == engines
        journal = Journal(HomeControl(self.home).db)
        for session in self.guarded:
            eventually(lambda session=session: "guard" in {each.kind for each in journal.of_session(session)})

    def work_until(self, end):
        """Run guarded turns, at least one, with pauses between them."""
        self.guarded_turn()
        while time.monotonic() < end:
            time.sleep(0.5)
            self.guarded_turn()

    def guarded_turn(self):
        session = self.web.create()
        looks = (call("glob", pattern=f"*.{number}") for number in range(STEPS - 1))
        self.model.script(*looks, GUARDED, session=session)
        self.web.run(session, "Tidy up")
        requests = self.model.of(session)
        assert [request.model for request in requests] == [FLASH] * (STEPS + 1)
        assert "delete/recursive" in requests[-1].results[-1]
        self.guarded.append(session)
        self.step_seconds += [after.at - before.at for before, after in pairwise(requests)]

    def _switch(self, session, after):
        time.sleep(after)
        return self.web.command(session, "/tier strong")

    def _fall_back(self, session):
        """The second turn must know of the first one's failure."""
        self.web.run(session, "One")
        self.model.outages[PRO] = NO_SUCH_MODEL
        before = len(self.model.requests)
        self.web.run(session, "Two")
        self.web.run(session, "Three")
        del self.model.outages[PRO]
        asked = [request.model for request in self.model.requests][before:]
        assert [model for model in asked if model != FLASH] == [PRO, "b1", "b1"]  # Flash is the paused one.

    def _engines(self):
        return [note.engine_pid for note in read_notes(self.home)]
