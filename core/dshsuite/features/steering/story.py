"""Sessions that need the user: one asks a question, and one repeats a call until it is paused."""

from dshsuite.config.scope import Scope
from dshsuite.demo.script import Say, call
from dshsuite.demo.shell import run
from dshsuite.demo.stage import Stage

ROUNDS = 40
LOOP_AFTER_SECONDS = 90

MAILER = {"queue.py": "PENDING = []  # Lost at every restart.\n", "deploy.status": "pending\n"}

STORE = {
    "id": "store",
    "question": "Where should unsent mail wait?",
    "options": [
        {"label": "SQLite", "description": "No new service; one worker only"},
        {"label": "Redis", "description": "Several workers; one more thing to run"},
    ],
}


def play(stage: Stage) -> None:
    asking = stage.open("Make the mail queue durable", "mailer", MAILER)
    stage.act(
        asking,
        "Mail is lost when we restart. Fix that.",
        [
            call("read", file_path="queue.py"),
            call("grep", pattern="PENDING"),
            Say("`PENDING` is a list in memory, so a restart empties it. It needs a **durable** store.")
            + call("ask_user_question", questions=[STORE]),
            Say("I will keep the queue there, and send what is left at start."),
        ],
    )

    if not stage.pause(LOOP_AFTER_SECONDS):
        return
    looping = stage.open("Wait for the staging deploy", "mailer", MAILER)
    stage.control.config.set("budgets.repeats.action", "pause", Scope(session=looping))
    polling = [run("Check the deploy", bash="cat deploy.status", pwsh="Get-Content deploy.status")] * ROUNDS
    stage.act(looping, "Tell me when staging is up.", [*polling, Say("The deploy is still pending.")])
