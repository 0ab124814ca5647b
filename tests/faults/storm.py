"""Seeded faults against two real DSH processes and panels on one home. `bench.faults` runs it long."""

import json
import math
import os
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from unittest.mock import patch

import psutil

from dshsuite.client import HomeControl
from dshsuite.client.install import uninstall
from dshsuite.client.unattended import stop_unattended_work
from dshsuite.client.waiting import settled
from dshsuite.config.scope import Scope
from dshsuite.contracts.background import background_host
from dshsuite.contracts.hosts import running_hosts
from dshsuite.errors import Refusal
from dshsuite.features.graded.api import stored_audit
from dshsuite.features.queue.api import queued_tasks, wake_dispatcher
from dshsuite.features.routing.api import switch_tier
from dshsuite.features.search.api import Query, Search
from dshsuite.home.launcher import BOOT_SECONDS
from dshsuite.logs.frames import read_batches
from dshsuite.store.database import Database
from dshsuite.store.recovery import open_repaired, set_aside_copies
from tests.alerts.support import hook_server
from tests.faults.actors import MODELS, CheckedWorker, Errand, GradedWorker, Terminal
from tests.faults.locks import settings_locked, state_locked
from tests.support import ProbedWeb, eventually, write_settings

SETTINGS = """\
# Lost settings would show as requests to flash.
tiers:
  mode: strong
budgets: {session: 1000, day: 1000, action: pause, repeats: {action: off}}
graded: {nudges: 0}
guard: {allow_paths: [part.py]}
savings: {level: max, carry_over: always}
reasoning: {preset: standard}
alerts: {send: ["json://PLACE"], details: true}
"""
MISHAPS = (
    "failed turns",
    "hung turns",
    "requests to a wrong model",
    "lost check-ins",
    "lost settings",
    "unchecked turns",
    "wrong restores",
    "lost alerts",
    "lost or repeated tasks",
    "wrong merges",
    "turns that search misses",
    "panels that ended",
    "sessions that do not reopen",
)
EDITED = ("budgets.day", "budgets.session", "savings.carry.interval", "tiers.fallback_ttl")
ESCAPE = "\x1b[27u"
KEYS = (*"1234567", *(f"1{key}" for key in "\rwCDQ"))
"""Each view, and those that open from Sessions."""
HELPERS = ("dshsuite.background.alert_sender", "dshsuite.background.dispatcher")
PAGE = 4096
CALM_ROUNDS, CALM_SECONDS = 4, 10
"""Five losses of an engine in ten seconds are a crash loop, in which DSH goes on as stock for a while."""


class Storm:
    def __init__(self, sandbox, seed, sessions, panels):
        self.sandbox, self.home = sandbox, sandbox.home
        self.dice = random.Random(seed)
        self.notes = {mishap: [] for mishap in MISHAPS}
        """What went wrong, by kind."""
        self.faults = Counter()
        self.workers, self.panels, self.errands = [], [], []
        self._session_count, self._panel_count = sessions, panels
        self._control = HomeControl(sandbox.home)
        self._saved = {}
        self._numbers = count(1_000)
        self._harmed = [-math.inf] * CALM_ROUNDS

    def run(self, rounds):
        """Each round has one fault of the processes or the disk, and one of the user's files."""
        with ExitStack() as cleanup:
            self._start(cleanup)
            pool = cleanup.enter_context(ThreadPoolExecutor(8))
            of_files = self.fill_disk, self.damage_pages, self.damage_header, self.lock_state
            harms = self._deck(self.kill, self.stop, *of_files)
            of_settings = self.half_write, self.truncate, self.edit_at_once, self.lock_settings
            edits = self._deck(*of_settings, self.delete_cache, self.kill_helpers)
            for _round in range(rounds):
                self._round(pool, next(harms), next(edits))
            for turn in [pool.submit(worker.work) for worker in self.workers]:
                turn.result()
            self._check_state()
            self._check_alerts()
            self._walk_away()
        self._check_in_stock_dsh()
        return {kind: found for kind, found in self.notes.items() if found}

    def _start(self, cleanup):
        sandbox = self.sandbox
        cleanup.enter_context(patch.dict(os.environ, sandbox.env))  # The dispatcher may start a DSH.
        self.alerts = cleanup.enter_context(hook_server())
        sandbox.install()
        write_settings(self.home, SETTINGS.replace("PLACE", self.alerts.place))
        files = {"notes.txt": "".join(f"note {line}\n" for line in range(200))}
        sandbox.workspace(files=files)
        cleanup.callback(self._end_helpers)
        cleanup.callback(lambda: stop_unattended_work(HomeControl(self.home)))
        self._hosts = [cleanup.push(ProbedWeb(sandbox)) for _host in range(2)]  # They boot side by side.
        for web in self._hosts:
            web.__enter__()
        for _panel in range(self._panel_count):
            self.panels.append(Terminal(sandbox))
            cleanup.callback(self.panels[-1].close)
        for number in range(self._session_count):
            web = self._hosts[number % 2]
            if number % 3 == 0:
                self.workers.append(GradedWorker(web, self.notes))
            else:
                self.workers.append(CheckedWorker(web, self.notes, f"work{number}", files))

    def _deck(self, *faults):
        while True:
            yield from self.dice.sample(faults, len(faults))

    def _round(self, pool, harm, edit):
        workers = self.dice.sample(self.workers, min(5, len(self.workers)))
        switched = workers[0]
        switched.tier = self.dice.choice(list(MODELS))
        switch_tier(HomeControl(self.home), Scope(session=switched.session), switched.tier)
        for panel in self.panels:
            panel.press(ESCAPE + self.dice.choice(KEYS))
        engines = self._engines()
        time.sleep(max(0, self._harmed[-CALM_ROUNDS] + CALM_SECONDS - time.monotonic()))
        self.errands.append(Errand(self.sandbox, len(self.errands)))
        with edit(self.dice.choice(workers)):
            turns = [pool.submit(worker.work) for worker in workers]
            time.sleep(self.dice.uniform(0, 0.6))
            with harm(self.dice.choice(self._engines())):
                for turn in turns:
                    turn.result()
            if self._engines() != engines:
                self._harmed.append(time.monotonic())
            self._search(switched)  # So that the next faults meet an index.
        self.notes["lost settings"] += [
            key for key, value in self._saved.items() if self._control.config.get(key) != value
        ]
        self.faults.update([harm.__name__, edit.__name__])

    def _engines(self):
        def both():
            with suppress(psutil.NoSuchProcess):
                hosts = [host for host in running_hosts(self._control) if not host.is_background]
                found = [psutil.Process(host.engine_pid) for host in hosts if host.engine_pid]
                return (
                    len(found) == 2
                    and all(each.status() != psutil.STATUS_STOPPED for each in found)
                    and found
                )

        return eventually(both, 60)

    def _helpers(self):
        """The sender of alerts and the dispatcher of this home."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_helper = any(word in HELPERS for word in process.cmdline())
                if is_helper and process.environ().get("DSH_HOME") == str(self.home.root):
                    yield process

    def _end_helpers(self):
        for helper in self._helpers():
            with suppress(psutil.NoSuchProcess):
                helper.kill()

    @contextmanager
    def kill_helpers(self, _worker):
        self._end_helpers()
        yield

    @contextmanager
    def kill(self, engine):
        engine.kill()
        yield

    @contextmanager
    def stop(self, engine):
        engine.suspend()
        yield

    @contextmanager
    def fill_disk(self, _engine):
        """No engine, panel or helper can write a byte to any file."""
        writers = [*self._engines(), *(panel.process for panel in self.panels)]

        def limit(size):
            for process in (*writers, *self._helpers()):
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        limit(0)
        yield
        limit(psutil.RLIM_INFINITY)

    @contextmanager
    def lock_state(self, engine):
        """Every other time, an engine also has to start under the lock."""
        with state_locked(self.home):
            if self.faults["lock_state"] % 2:
                engine.kill()
            yield

    def damage_pages(self, _engine):
        pages = self.home.state_file.stat().st_size // PAGE
        return self._damage([self.dice.randrange(1, max(2, pages)) for _page in range(12)])

    def damage_header(self, _engine):
        return self._damage([0])

    @contextmanager
    def _damage(self, pages):
        """The engines meet the damage as they work. If neither does, `doctor` finds it."""
        path = self.home.state_file
        before = set_aside_copies(path)
        for errand in self.errands:  # The queue is kept only there.
            errand.may_be_lost |= not errand.starts
        Database(path).execute("PRAGMA wal_checkpoint(TRUNCATE)")
        script = "import sys\nfile = open(sys.argv[1], 'r+b')\nfor at in sys.argv[2:]:"
        script += f" file.seek(int(at) * {PAGE}); file.write(b'\\xa5' * {PAGE})\nfile.close()"
        # In a process of its own, as closing the file would drop the locks of our connections.
        psutil.Popen([sys.executable, "-IS", "-c", script, path, *map(str, pages)]).wait()
        yield
        self._engines()
        if set_aside_copies(path) == before:
            open_repaired(path, thorough=True)
            time.sleep(1)  # Until the engines notice.
        time.sleep(0.2)
        self._engines()
        time.sleep(0.2)

    @contextmanager
    def _overwritten(self, worker, text_of):
        own = self.home.session_config(worker.session)
        has_mode = own.exists() and "mode:" in own.read_text()
        file = own if has_mode and self.dice.random() < 0.5 else self.home.config_file
        text = file.read_text()
        file.write_text(text_of(text))
        yield
        file.write_text(text)

    def half_write(self, worker):
        return self._overwritten(worker, lambda text: text[: text.index("mode:") + 8])

    def truncate(self, worker):
        return self._overwritten(worker, lambda _text: "")

    @contextmanager
    def edit_at_once(self, _worker):
        def save(key):
            self._saved[key] = HomeControl(self.home).config.set(key, next(self._numbers)).after

        with ThreadPoolExecutor(len(EDITED)) as editors:
            saves = editors.map(save, EDITED)
            yield
            list(saves)

    def lock_settings(self, _worker):
        return settings_locked(self.home)

    @contextmanager
    def delete_cache(self, _worker):
        shutil.rmtree(self.home.cache, ignore_errors=True)
        yield

    def _check_state(self):
        control = HomeControl(self.home)
        for worker in self.workers:
            if control.config.get("tiers.mode", Scope(session=worker.session)) != worker.tier:
                self.notes["lost settings"].append(worker.session)
            try:
                if isinstance(worker, CheckedWorker):
                    worker.take_back_last_turn()
                elif stored_audit(control, worker.session).progress[0] < worker.check_ins:
                    self.notes["lost check-ins"].append(worker.session)
            except Refusal as error:
                self.notes["lost check-ins"].append(f"{worker.session}: {error}")
        for panel in self.panels:
            if panel.process.poll() is not None:
                self.notes["panels that ended"].append(panel.drawn[-6_000:].decode(errors="replace"))

    def _check_alerts(self):
        """Each session's last turn has been announced."""
        checked = [worker for worker in self.workers if isinstance(worker, CheckedWorker)]

        def unannounced():
            told = " ".join(text for _path, _title, text in self.alerts.got)
            return [worker.session for worker in checked if worker.last_words not in told]

        with suppress(AssertionError):
            eventually(lambda: not unannounced())
        self.notes["lost alerts"] += unannounced()

    def _walk_away(self):
        """The user's DSH ends, and a last task goes to the background DSH, whose engine is killed."""
        control = HomeControl(self.home)
        wake_dispatcher(control)
        self._await_errands(control)
        for web in self._hosts:
            web.stop()
        self.errands.append(Errand(self.sandbox, len(self.errands)))
        eventually(lambda: self.errands[-1].starts, BOOT_SECONDS)
        psutil.Process(eventually(lambda: background_host(self.home).engine_pid)).kill()
        self._await_errands(control)
        for errand in self.errands:
            if errand.starts > 1 or not (errand.is_done or errand.may_be_lost):
                self.notes["lost or repeated tasks"].append(errand.session)
            elif errand.is_done and not errand.merge():
                self.notes["wrong merges"].append(errand.session)

    def _await_errands(self, control):
        def is_over(errand):
            return settled(control, errand.session) if errand.starts else errand.may_be_lost

        with suppress(AssertionError):
            eventually(lambda: not queued_tasks(control) and all(map(is_over, self.errands)), BOOT_SECONDS)
        self.notes["hung turns"] += [entry.id for entry in queued_tasks(control)]

    def _search(self, worker):
        control = HomeControl(self.home)
        control.index.sweep()
        search = Search(control)
        list(search.update())
        return [hit.session for hit in search.find(Query(f'"{worker.last_words}"'), None)]

    def _check_in_stock_dsh(self):
        uninstall(HomeControl(self.home))
        self.sandbox.model.reset()
        with ProbedWeb(self.sandbox) as stock:
            for worker in self.workers:
                with suppress(Refusal):
                    stock.run(worker.session, "Still there?")
                asked = self.sandbox.model.of(worker.session)
                if not asked or "Fix part 1." not in asked[-1].user_text:
                    self.notes["sessions that do not reopen"].append(worker.session)
                if isinstance(worker, CheckedWorker) and self._search(worker) != [worker.session]:
                    self.notes["turns that search misses"].append(worker.session)
        endings = list(turn_endings(self.home))
        assert len(endings) > sum(worker.turns for worker in self.workers)
        for ending in endings:
            if ending["kind"] != "completed":
                self.notes["failed turns"].append(ending)


def turn_endings(home):
    for log in home.session_logs.rglob("session*.jsonl*"):
        with log.open("rb") as file:
            for batch, _end in read_batches(file, 0, compressed=log.suffix != ".jsonl"):
                events = map(json.loads, batch.splitlines())
                yield from (event["data"]["reason"] for event in events if event["type"] == "turn/end")
