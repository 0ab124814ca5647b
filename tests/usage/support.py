"""Session logs, written event by event as each version of DSH writes them."""

import json
from datetime import datetime

from zstandard import ZstdCompressor

from dshsuite.logs.follow import follow
from dshsuite.pricing.bills import Totals
from tests.support import FLASH

DEEPSEEK = "deepseek-official"
MILLION = 1_000_000

compress = ZstdCompressor(write_checksum=True, write_content_size=False).compress


def utc(text):
    return datetime.fromisoformat(f"{text}+00:00").timestamp()


SUNDAY = utc("2026-12-06 12:00")


def used(fresh=0, read=0, output=0, **more):
    return {"inputTokens": fresh, "cacheReadTokens": read, "outputTokens": output, **more}


class LogWriter:
    def __init__(self, home, id="s1", *, version=4, compressed=True, at=SUNDAY, cwd="/proj/shop", **header):
        self.id, self.version, self.compressed, self.at = id, version, compressed, at
        self.folder = home.session_logs / f"--{cwd.strip('/').replace('/', '-')}--" / id
        self.folder.mkdir(parents=True, exist_ok=True)
        name = f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' if compressed else ''}"
        self.path = self.folder / name
        self.path.write_bytes(b"")
        self.seq = self.turn = self.step = 0
        self.route = None
        self.lines = []
        self.line(
            {"type": "session", "version": version, "id": id, "createdAt": at * 1000, "cwd": cwd} | header
        )
        self.flush()

    def line(self, value):
        self.lines.append(json.dumps(value, separators=(",", ":")).encode() + b"\n")
        return self

    def event(self, kind, /, **data):
        self.seq += 1
        return self.line({"type": kind, "seq": self.seq - 1, "time": self.at * 1000, "data": data})

    def in_step(self, kind, /, **data):
        return self.event(kind, turn=self.turn, step=self.step, **data)

    def batch(self):
        """The unwritten events as they would reach the disk."""
        text, self.lines = b"".join(self.lines), []
        return compress(text) if self.compressed else text

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def flush(self):
        return self.append(self.batch())

    def begin(self, text="Fix the cart"):
        self.turn, self.step = self.turn + 1, 0
        self.event("turn/start", turn=self.turn)
        return self.event("user/message", content=[{"type": "text", "text": text}], source={"kind": "user"})

    def end(self, kind="completed", **more):
        return self.event("turn/end", turn=self.turn, reason={"kind": kind, **more}).flush()

    def request(self, model=FLASH, provider=DEEPSEEK):
        self.step += 1
        self.in_step("step/start")
        return self.use(model, provider)

    def use(self, model, provider=DEEPSEEK):
        if self.route != (route := {"provider": provider, "model": model}):
            self.route = route
            self.event("request/header", header={"config": route}, reason="change")
        return self

    def streamed(self, *chunks):
        """Logs the chunks as events in the old versions, and gives a reply's `stream` in the others."""
        if self.version >= 2:
            return {"stream": [{"type": "chunk", "time": 0, "chunk": chunk} for chunk in chunks]}
        self.line({"type": "text-chunks", "seq0": self.seq, "time0": 0, "data": {"texts": ["a", "b"]}})
        self.seq += 2
        for chunk in chunks:
            self.in_step("assistant/chunk", chunk=chunk)
        return {}

    def reply(self, usage, *, text="Done."):
        stream = self.streamed(
            {"type": "usage", "usage": usage}, {"type": "finish", "reason": {"kind": "stop"}}
        )
        message = {"source": self.route, "content": [{"type": "text", "text": text}]}
        return self.in_step("assistant/message", message=message, usage=usage, **stream)

    def fail(self, usage=None, **failure):
        ending = {"type": "finish", "reason": {"kind": "error", "failure": failure}}
        stream = self.streamed(*([{"type": "usage", "usage": usage}] if usage else []), ending)
        return self.in_step("assistant/attempt", **stream) if stream else self

    def retry(self):
        return self.in_step("llm/retry", retry=1).in_step("llm/retry-started", retry=1)

    def call(self, usage, model=FLASH, provider=DEEPSEEK):
        return self.request(model, provider).reply(usage).in_step("step/end").flush()

    def run(self, usage, model=FLASH, provider=DEEPSEEK, text="Fix the cart"):
        """A whole turn of one call."""
        return self.begin(text).call(usage, model, provider).end()

    def read(self, known=None):
        return follow(str(self.folder), known)


def totals(log):
    total = Totals()
    for calls in log.summary.meter.slices():
        total.count(calls)
    return total
