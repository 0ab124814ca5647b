"""The reasoning router: what it adds to a turn, and how it fares on real messages."""

import json
import time
from collections.abc import Iterator
from statistics import median

from bench._figures import Figure, corpus, percentile, scratch_sandbox
from dshsuite.demo.script import ModelRequest, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.reasoning.classify import classify
from dshsuite.features.reasoning.settings import WordSettings
from dshsuite.features.reasoning.tasks import follow_task
from dshsuite.logs.frames import read_batches

ROUNDS, STEPS = 5, 20
PASTE_CHARACTERS = 5_000_000
WORDS = WordSettings()


def run() -> Iterator[Figure]:
    yield from _in_dsh()
    yield from _on_real_messages()


def _in_dsh() -> Iterator[Figure]:
    turns: dict[str, list[list[ModelRequest]]] = {"off": [], "standard": []}
    with scratch_sandbox() as sandbox:
        sandbox.install()
        workspace = sandbox.workspace(files={f"{step}.txt": "text\n" for step in range(STEPS)})
        with WebDsh(sandbox) as dsh:
            for preset in [*turns] * ROUNDS:
                session = dsh.create(workspace)
                dsh.command(session, f"/reasoning {preset}")
                reads = (call("read", file_path=f"{step}.txt") for step in range(STEPS))
                sandbox.model.script(*reads, session=session)
                dsh.run(session, "Look at these files and add a summary")
                turns[preset].append(sandbox.model.of(session))

    off, on = turns.values()
    baseline = "the router off"
    yield Figure(
        "requests in a guided turn", sum(map(len, on)) / sum(map(len, off)), "×", baseline, at_most=1
    )
    yield Figure("time of a step", _step_time(on) / _step_time(off), "×", baseline, at_most=1.05)
    yield Figure("size of the first request", _size(on[0][0]) / _size(off[0][0]), "×", baseline)
    yield Figure("characters added once all tools are open", _size(on[0][1]) - _size(off[0][1]), "", baseline)


def _step_time(turns: list[list[ModelRequest]]) -> float:
    return median(turn[at].at - turn[at - 1].at for turn in turns for at in range(1, len(turn)))


def _size(request: ModelRequest) -> int:
    return len(json.dumps([request.body[part] for part in ("system", "tools", "messages")]))


def _on_real_messages() -> Iterator[Figure]:
    classify("", WORDS)  # Compiles the vocabulary.
    times, guides, everything = [], 0, []
    for messages in _conversations():
        task = None
        for text in messages:
            started = time.process_time()
            task, is_new = follow_task(task, text, classify(text, WORDS))
            times.append(time.process_time() - started)
            guides += is_new
        everything += messages
    sample = f"{len(times)} real messages"
    yield Figure("CPU to classify a message, median", median(times) * 1e3, "ms", sample)
    yield Figure("CPU to classify a message, p99", percentile(times, 0.99) * 1e3, "ms", sample)
    yield Figure("messages taken for a new task", 100 * guides / len(times), "%", "a guide for every message")

    text = "\n".join(everything)
    paste, started = (text * (1 + PASTE_CHARACTERS // len(text)))[:PASTE_CHARACTERS], time.process_time()
    follow_task(None, paste, classify(paste, WORDS))
    yield Figure("CPU to classify 5 million characters", (time.process_time() - started) * 1e3, "ms")


def _conversations() -> Iterator[list[str]]:
    for path in sorted(corpus().glob("sessions/*/*/session.v4.jsonl.zstd")):
        with path.open("rb") as log:
            lines = [
                line for batch, _end in read_batches(log, 0, compressed=True) for line in batch.splitlines()
            ]
        messages = (event["data"] for event in map(json.loads, lines) if event["type"] == "user/message")
        texts = (
            "\n".join(block.get("text", "") for block in message["content"])
            for message in messages
            if message["source"]["kind"] == "user"
        )
        # Transcripts converted from other harnesses file their own notices as the user's.
        yield [text for text in texts if not text.startswith(("<", "[Request interrupted"))]
