"""Files, logs and a stand-in for the store."""

from pathlib import Path

from dshsuite.features.savings.result import Result
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Pipeline


def source(count=120, name="value"):
    return [
        f"    {name}_{number} = compute({name}_{number - 1}, factor={number * 7})" for number in range(count)
    ]


def as_read(lines, offset=1, limit=None, path="/proj/app.py"):
    shown = lines[offset - 1 :][:limit]
    last = offset + len(shown) - 1
    footer = (
        f"(End of file - total {len(lines)} lines)"
        if last == len(lines)
        else f"(Showing lines {offset}-{last} of {len(lines)}. Use offset={last + 1} to continue.)"
    )
    body = "\n".join(f"{number}: {line}" for number, line in enumerate(shown, offset))
    return f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n\n{footer}\n</content>"


def chatter(count, word="step"):
    return [f"{word} {number}: copied shard {number * 37} to the staging area" for number in range(count)]


def passing(count, form="tests/test_api.py::test_case_{} PASSED                     [ 40%]"):
    return [form.format(number) for number in range(count)]


def faking(program, lines, status=0):
    """Files with which `./PROGRAM` prints these lines, once it is executable."""
    return {program: f"cat {program}.txt; exit {status}", f"{program}.txt": "\n".join(lines)}


class Agent:
    """Feeds one pipeline, a step for each call."""

    def __init__(self, workspace=None, inline_chars=None, **settings):
        self.inline_chars = inline_chars
        self.settings = SavingsSettings.model_validate(settings)
        self.pipeline = Pipeline(self, workspace)
        self.key = 0
        self.change = None

    def next_original(self):
        return Path(f"/outputs/{self.key}.txt")

    def recall(self, path):
        return None

    def is_suspended(self, rule):
        return False

    def gets(self, tool, text, /, **arguments):
        self.key += 1
        self.pipeline.next_step()
        self.change = self.pipeline.shape(
            Result(self.key, tool, arguments, text, cwd="/proj", inline_chars=self.inline_chars),
            self.settings,
        ).change
        return getattr(self.change, "text", text)

    def reads(self, lines, path="/proj/app.py", **window):
        return self.gets("read", as_read(lines, path=path, **window), file_path=path, **window)

    def runs(self, command, lines):
        return self.gets("bash", "\n".join(lines), command=command)

    def thinks(self):
        self.pipeline.next_step()
