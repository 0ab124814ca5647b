"""Isolated tasks in one repository, with no panel open and the background DSH killed once."""

from collections import Counter

import psutil

from dshsuite.config.scope import Scope
from dshsuite.demo.script import Hang, Say, bash
from tests.alerts.support import hook_server
from tests.isolation.support import LINES, Project, contents
from tests.support import eventually

PATIENCE = 120


def walk_away(sandbox, control, cli, count, queued):
    """Start `count` tasks, the last `queued` of them through a queue with one place.

    Returns, by claim, whether it held. The first two tasks change the same line.
    """
    model, project = sandbox.model, Project(sandbox.folder / "shop", control)
    before = contents(project.root)
    with hook_server() as hooks:
        control.config.set("alerts.send", [f"json://{hooks.place}/hook"], Scope(str(project.root)))
        control.config.set("queue.limit", 1)
        at_once, sessions = count - max(queued - 1, 0), []
        for number in range(count):
            change = f"echo 'task {number}' >> " + ("app.py" if number < 2 else f"{number}.txt")
            pause = [Hang()] * (number < at_once)
            model.script(bash(change), *pause, Say("Finished."), when=f"Task {number}.")
            later = ["--at", "now"] * (number >= count - queued)
            sessions.append(
                cli("new", f"Task {number}.", "--cwd", project.root, "--isolate", *later).out.strip()
            )
        eventually(lambda: all(len(model.of(each)) == 2 for each in sessions[:at_once]), PATIENCE)
        kept_limit = not any(map(model.of, sessions[at_once:]))
        psutil.Process(cli("host", "--json").json["pid"]).kill()

        statuses = [cli("wait", session, "--timeout", PATIENCE).status for session in sessions]
        eventually(lambda: len(hooks.got) >= count and not control.db.value("SELECT 1 FROM alert_outbox"))

    prompts = [model.of(each)[-1].user_text.count(f"Task {number}.") for number, each in enumerate(sessions)]
    copies = sum(bool(row["copy"]) for row in cli("sessions", "--json").json)
    was_untouched = contents(project.root) == before
    merges = [cli("merge", session, "--yes").status for session in sessions]
    first = (project.root / "app.py").read_text()
    cli("merge", sessions[1], "--yes", "--markers")
    both = (project.root / "app.py").read_text()
    return {
        "the queue kept its limit": kept_limit,
        "every task finished well": statuses == [0] * count,
        "each task was sent once": prompts == [1] * count and copies == count,
        "each alert arrived once": Counter(text for *_rest, text in hooks.got) == {"finished": count},
        "the project was unchanged until a merge": was_untouched,
        "only the conflicting merge was refused": merges == [0, 1] + [0] * (count - 2),
        "the conflict lost nothing": first == f"{LINES}task 0\n" and "task 0" in both and "task 1" in both,
    }
