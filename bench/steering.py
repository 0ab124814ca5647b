"""What a budget adds to a step, in an empty home and a crowded one, and how soon an answer takes effect."""

import shutil
import time
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import psutil

from bench._figures import Figure, corpus, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.contracts.hosts import ask_session, running_hosts
from dshsuite.contracts.requests import Send
from dshsuite.demo.script import call
from dshsuite.demo.web import WebDsh
from dshsuite.features.steering.tables import OpenAsks

ROUNDS, STEPS, QUESTIONS = 6, 25, 15


def run() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox:
        sandbox.install()
        with WebDsh(sandbox) as dsh:
            control = HomeControl(sandbox.home)
            yield answer_delay(dsh, control)
            yield step_ratio(dsh, control, "an empty home")
            # As copies, all of the corpus counts as written today.
            shutil.copytree(
                corpus() / "sessions",
                sandbox.home.session_logs,
                copy_function=shutil.copyfile,
                dirs_exist_ok=True,
            )
            yield step_ratio(dsh, control, "the corpus written today")
            engine = psutil.Process(running_hosts(control)[0].engine_pid)
            yield Figure("engine memory with budgets", engine.memory_info().rss / 1e6, "MB", at_most=70)


def step_ratio(dsh: WebDsh, control: HomeControl, home: str) -> Figure:
    steps: dict[bool, list[float]] = {False: [], True: []}
    for budgeted in (False, True, True, False) * (ROUNDS // 2):
        session, model = dsh.create(), dsh.sandbox.model
        if budgeted:
            control.config.set("budgets", {"session": 1e6, "day": 1e6}, Scope(session=session))
        model.script(*(call("todo_write", todos=todos(step)) for step in range(STEPS)), session=session)
        dsh.run(session, "Work")
        steps[budgeted] += [later.at - earlier.at for earlier, later in pairwise(model.of(session))]
    plain = median(steps[False])
    name = f"a step with budgets, {home}"
    return Figure(name, median(steps[True]) / plain, "×", f"{plain * 1000:.1f} ms with none", at_most=1.05)


def todos(step: int) -> list[dict[str, str]]:
    return [{"content": f"Step {step}", "status": "pending"}]


def answer_delay(dsh: WebDsh, control: HomeControl) -> Figure:
    session, model, delays = dsh.create(), dsh.sandbox.model, []
    for number in range(QUESTIONS):
        model.script(call("ask_user_question", questions=[{"id": "q", "question": f"{number}?"}]))
        dsh.prompt(session, "Ask")
        while not OpenAsks(control.db).of(session):
            time.sleep(0.01)
        answered = time.time()
        ask_session(control, session, Send("/answer yes"))
        dsh.wait(session)
        delays.append(model.of(session)[-1].at - answered)
    return Figure("from an answer to the next model request", median(delays) * 1000, "ms")
