"""Two turns of edits, by tools and by the shell. The second goes too far, and is there to be taken back."""

from dshsuite.demo.script import Say, call
from dshsuite.demo.shell import run
from dshsuite.demo.stage import Stage

UPLOAD = '''"""Sends files to the archive."""

from archive import Busy, put


def upload(path):
    with open(path, "rb") as file:
        return put(path, file.read())


def upload_all(paths):
    return [upload(path) for path in paths]
'''

RETRY = '''import time

ATTEMPTS = 4


def with_retries(send, errors):
    """Call `send` until it works, waiting twice as long each time."""
    for attempt in range(ATTEMPTS - 1):
        try:
            return send()
        except errors:
            time.sleep(2**attempt)
    return send()
'''

PROJECT = {
    "upload.py": UPLOAD,
    "notes/limits.md": "# Limits\n\nThe archive allows ten requests a second.\n",
    "README.md": "# uploader\n\nSends files to the archive.\n",
}


def play(stage: Stage) -> None:
    session = stage.open("Retry failed uploads", "uploader", PROJECT)
    retrying = [
        call("read", file_path="upload.py"),
        call("write", file_path="retry.py", content=RETRY),
        call(
            "edit",
            file_path="upload.py",
            old_string="put\n",
            new_string="put\nfrom retry import with_retries\n",
        ),
        call(
            "edit",
            file_path="upload.py",
            old_string="        return put(path, file.read())",
            new_string="        data = file.read()\n    return with_retries(lambda: put(path, data), Busy)",
        ),
        Say("An upload is now tried four times, with a growing pause."),
    ]
    stage.act(session, "Uploads fail when the archive is busy. Retry them.", retrying, pace=0.5)
    if stage.until_idle(session):
        tidying = [
            run(
                "Move the notes to the top",
                bash="mv notes/limits.md LIMITS.md",
                pwsh="Move-Item notes/limits.md LIMITS.md",
            ),
            run(
                "Point to them",
                bash="echo 'See LIMITS.md.' >> README.md",
                pwsh="Add-Content README.md 'See LIMITS.md.'",
            ),
            Say("I moved the notes and linked them from the README."),
        ]
        stage.act(session, "Tidy up the docs.", tidying, pace=0.5)
