"""The real DSH's web profile, driven as its browser client drives it."""

import json
import re
import subprocess
import uuid
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from dshsuite.demo.sandbox import Sandbox
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite.polling import poll

BOOT_SECONDS = 60
TURN_SECONDS = 60
_ADDRESS = re.compile(r"(http://127\.0\.0\.1:\d+)/\?token=\S+\s")


class WebDsh:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.console = sandbox.folder / f"dsh-{uuid.uuid4().hex[:6]}.log"
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.url = ""
        with self.console.open("wb") as console:
            self.process = subprocess.Popen(
                [*sandbox.command, "--profile", "web", "--host", "127.0.0.1", "--port", "0", "--no-open"],
                env=sandbox.env,
                cwd=sandbox.folder,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
            )

    def __enter__(self) -> Self:
        try:
            self._sign_in()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def rpc(self, method: str, **arguments: object) -> Any:
        body = {
            "type": "client-request",
            "rpcId": str(uuid.uuid4()),
            "method": method,
            "payload": {"args": arguments},
        }
        request = Request(
            f"{self.url}/api/{method}", json.dumps(body).encode(), {"content-type": "application/json"}
        )
        with self.opener.open(request, timeout=TURN_SECONDS) as response:
            result = json.load(response)["result"]
        if not result["ok"]:
            raise Refusal(f"{method}: {result['error']}")
        return result.get("value")

    def create(self, cwd: Path | None = None, preset: str = "standard") -> str:
        request = {"cwd": str(cwd or self.sandbox.workspace()), "agentPreset": preset}
        return str(self.rpc("session/create", request=request)["sessionId"])

    def prompt(self, session: str, text: str, *blocks: dict[str, Any]) -> None:
        """Send a message, and do not wait for the turn."""
        content = [{"type": "text", "text": text}, *blocks]
        request = {"requestId": str(uuid.uuid4()), "sessionId": session, "mode": "queue", "content": content}
        self.rpc("session/prompt", request=request)

    def run(self, session: str, text: str, *blocks: dict[str, Any]) -> None:
        """Send a message, and wait until the turn has ended."""
        self.prompt(session, text, *blocks)
        self.wait(session)

    def wait(self, session: str) -> None:
        if not poll(lambda: not self.is_running(session), TURN_SECONDS):
            raise TimeoutError(f"{session} is still running")

    def cancel(self, session: str) -> None:
        self.rpc("session/cancel", request={"sessionId": session})

    def is_running(self, session: str) -> bool:
        items = self.rpc("session/list", _request={})["items"]
        return any(item["running"] for item in items if item["sessionId"] == session)

    def command(self, session: str, line: str) -> dict[str, str]:
        """Run a slash command. The result has `kind` (`success` or `error`) and `text`."""
        return dict(
            self.rpc("commands/execute", agentId=session, line=line, submittedAttachments=[])["result"]
        )

    def pick(self, session: str, provider: str, model: str) -> None:
        self.rpc("session/selectModel", request={"sessionId": session, "provider": provider, "model": model})

    def _sign_in(self) -> None:
        output = partial(self.console.read_text, "utf-8", "replace")
        poll(lambda: _ADDRESS.search(output()) or self.process.poll() is not None, BOOT_SECONDS)
        address = _ADDRESS.search(output())
        if address is None:
            raise Refusal(_("DSH did not start: {output}", output=output()))
        self.url = address[1]
        self.opener.open(address[0].strip()).close()
