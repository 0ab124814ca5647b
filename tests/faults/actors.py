"""Those who work while the faults strike: panels, sessions and queued tasks."""

import os
import pty
import sys
import termios
import threading
import time
from contextlib import suppress
from itertools import repeat

import psutil

from dshsuite.client import HomeControl
from dshsuite.client.progress import ProgressWatch
from dshsuite.client.queueing import enqueue
from dshsuite.client.sessions import find_session
from dshsuite.config.scope import Scope
from dshsuite.contracts.tasks import NewTask
from dshsuite.demo.script import Say, bash, call
from dshsuite.features.checkpoints import api as checkpoints
from dshsuite.features.checks.api import set_check
from dshsuite.features.isolation import api as isolation
from tests.graded.plans import check_in, group, in_review, item
from tests.support import FLASH, PRO

MODELS = {"strong": PRO, "cheap": FLASH}
ITEMS = 80


class Terminal:
    """A panel in a pseudo-terminal."""

    def __init__(self, sandbox):
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 120))
        command = [sys.executable, "-c", "from dshsuite_tui.launch import main; main()"]
        env = sandbox.env | {"TERM": "xterm-256color", "LANGUAGE": "en"}
        self.process = psutil.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=env)
        self.drawn = b""
        os.close(slave)
        threading.Thread(target=self._drain, daemon=True).start()

    def _drain(self):
        with suppress(OSError):
            while drawn := os.read(self._master, 1 << 16):
                self.drawn = self.drawn[-50_000:] + drawn

    def press(self, key):
        os.write(self._master, key.encode())

    def close(self):
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
        os.close(self._master)


class Worker:
    """A session, and the model's side of it. It is followed as the Now pane would follow it."""

    def __init__(self, web, session, notes):
        self.web, self.session, self.notes = web, session, notes
        self.tier = "strong"
        self.turns = self.requests = self.check_ins = self.streamed = 0
        self._lines = iter(())
        self._watch = ProgressWatch(web.sandbox.home, session)
        web.sandbox.model.follow(repeat(self.reply), lambda request: request.session == session)

    @property
    def last_words(self):
        return f"Part {self.turns} of {self.session} is done."

    def lines(self):
        return [call("read", file_path="notes.txt"), bash("seq 1500; sleep 0.1")]

    def work(self):
        self.turns += 1
        self._lines = iter(self.lines())
        try:
            self.web.run(self.session, f"Fix part {self.turns}.")
        except TimeoutError:
            self.notes["hung turns"].append(self.session)
            self.web.cancel(self.session)

    def reply(self, request):
        self.requests += 1
        self.streamed += self._watch.read() is not None
        if request.model != MODELS[self.tier]:
            self.notes["requests to a wrong model"].append(f"{self.session}, turn {self.turns}")
        return next(self._lines, Say(self.last_words))


class GradedWorker(Worker):
    """Checks in one item of its plan in each turn."""

    def __init__(self, web, notes):
        plan = group("Parts", *(item(f"Part {number}", check="true") for number in range(ITEMS)))
        super().__init__(web, in_review(web, plan), notes)
        self._is_checking_in = False
        web.command(self.session, "/graded approve")
        web.wait(self.session)

    def lines(self):
        return super().lines() + [check_in(f"Part {self.check_ins}")] * (self.check_ins < ITEMS)

    def reply(self, request):
        if self._is_checking_in:
            self._hear(request.results[-1])
        line = super().reply(request)
        self._is_checking_in = any(name == "mark_task" for name, _arguments in line.calls)
        return line

    def _hear(self, result):
        """A check-in may fail, which the model is told. Then it tries again in its next turn."""
        if "items done" in result or "completed already" in result:
            self.check_ins += 1
        elif "not accepted" in result or "current" in result:
            self.notes["lost check-ins"].append(f"{self.session}: {result}")


class CheckedWorker(Worker):
    """Breaks its check in each turn, and mends it only once the failure has come back."""

    def __init__(self, web, notes, name, files):
        self.folder = web.sandbox.workspace(name, files | {"part.py": "mended = 0\n"})
        super().__init__(web, web.create(self.folder), notes)
        set_check(HomeControl(web.sandbox.home), Scope(session=self.session), "grep -q mended *.py")

    def lines(self):
        breaks, mends = (f"echo '{state} = {self.turns}' > part.py" for state in ("broken", "mended"))
        return [bash("rm -rf build$UNSET") + bash(breaks), Say("Done."), bash(mends)]

    def work(self):
        super().work()
        if "mended" not in (self.folder / "part.py").read_text():
            self.notes["unchecked turns"].append(f"{self.session}, turn {self.turns}")

    def take_back_last_turn(self):
        control = HomeControl(self.web.sandbox.home)
        record = checkpoints.record_of(control, find_session(control, self.session))
        checkpoints.catch_up(control, record)
        plan = record.plan_typed(self.turns, (), is_undo=False, typed_in=self.folder)
        checkpoints.restore(control, record, plan)
        if (self.folder / "part.py").read_text() != f"mended = {self.turns - 1}\n":
            self.notes["wrong restores"].append(self.session)


class Errand:
    """A queued task that is due at once, and makes a file in an isolated copy."""

    def __init__(self, sandbox, number):
        self.starts = 0
        self.is_done = self.may_be_lost = False
        self._home = sandbox.home
        self._file = sandbox.workspace("errands", {"list.txt": ""}) / f"{number}.txt"
        task = NewTask(f"Run errand {number}.", str(self._file.parent), isolate=True)
        sandbox.model.follow(repeat(self._reply), lambda request: task.text in request.user_text)
        self.session = enqueue(HomeControl(sandbox.home), task, time.time())

    def _reply(self, request):
        if request.results:
            self.is_done = True
            return Say("Done.")
        self.starts += 1
        return bash(f"echo made > {self._file.name}")

    def merge(self):
        """Returns whether its file has reached the project, and only now."""
        control, was_there = HomeControl(self._home), self._file.exists()
        copy = isolation.copy_of(control, find_session(control, self.session))
        isolation.merge(control, isolation.plan(control, copy))
        return self._file.exists() and not was_there
