"""A session's log, billed as DeepSeek's API bills: by its vocabulary, with the last reply cached too."""

import json

from dshsuite.pricing.tokens import estimate
from tests.support import FLASH
from tests.usage.support import DEEPSEEK, LogWriter, used

SYSTEM = "You are a careful engineer. " * 200


def tool(name, words=20):
    return {"name": name, "description": "Does a thing. " * words, "parameters": {}}


def lines(count, word="value"):
    return "".join(f"{number}: {word} = compute({number})\n" for number in range(count))


class Talk(LogWriter):
    def __init__(self, home, id="s1", *, model=FLASH, provider=DEEPSEEK, tools=("read",), **options):
        super().__init__(home, id, **options)
        self.config = {"provider": provider, "model": model, "reasoningEffort": "high"}
        self.tools = [tool(each) if isinstance(each, str) else each for each in tools]
        self.prompt = estimate(SYSTEM) + estimate(json.dumps(self.tools))
        self.cached = 0
        if self.version >= 3:
            self.event("system/message", message={"content": [{"type": "text", "text": SYSTEM}]})
        self.header()

    def header(self, system=SYSTEM):
        self.route = {name: self.config[name] for name in ("provider", "model")}
        header = {"config": self.config, "tools": self.tools} | (
            {} if self.version >= 3 else {"system": system}
        )
        return self.event("request/header", header=header, reason="change")

    def ask(self, text="Go on."):
        self.prompt += estimate(text) + 4
        return self.begin(text)

    def answer(self, *blocks, reports_reasoning=False):
        """Log a request and its reply."""
        blocks = blocks or [{"type": "text", "text": "Done."}]
        sizes = [estimate(block.get("text") or block["arguments"]) for block in blocks]
        more = {"reasoningTokens": sizes[0]} if reports_reasoning else {}
        usage = used(self.prompt - self.cached, self.cached, sum(sizes), **more)
        self.step += 1
        self.in_step("step/start")
        stream = self.streamed({"type": "usage", "usage": usage})
        self.in_step(
            "assistant/message", message={"source": self.route, "content": blocks}, usage=usage, **stream
        )
        self.cached = self.prompt = self.prompt + sum(sizes)
        return self.flush()

    def reads(self, path, text):
        call = f"call-{self.seq}"
        self.answer(
            {"type": "tool-call", "id": call, "name": "read", "arguments": json.dumps({"file_path": path})}
        )
        content = [{"type": "text", "text": text}]
        if self.version < 4:
            content = [{"type": "tool-result", "content": content}]
        self.result = {"source": {"callId": call}, "content": content}
        self.prompt += estimate(text) + 6
        return self.in_step("tool/result", message=self.result)

    def prune(self, seq, saved):
        self.seq, self.prompt = self.seq + 1, self.prompt - saved
        message = self.result | {"content": [{"type": "text", "text": "[pruned]"}]}
        span = {"op": "replace", "startSeq": seq, "endSeq": seq}
        event = {"type": "tool/result", "seq": self.seq - 1, "time": self.at * 1000, "surfaceOp": span}
        return self.line(event | {"data": {"message": message}})

    def loses_cache(self, kept=0):
        self.cached = kept
        return self
