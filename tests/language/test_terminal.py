"""The panel on a real terminal under a Chinese locale, with the bytes that an input method sends."""

import os
import select
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import eventually

pty = pytest.importorskip("pty")


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self._output = b""

    def type(self, text):
        self._output = b""
        os.write(self._descriptor, text.encode())

    def shows(self, text):
        def has_come():
            while select.select([self._descriptor], [], [], 0)[0]:
                self._output += os.read(self._descriptor, 65_536)
            return text.encode() in self._output

        eventually(has_come)


@contextmanager
def chinese_panel(home):
    ours, theirs = pty.openpty()
    program = "from dshsuite_tui.launch import main; main()"
    chinese = {"LANGUAGE": "", "LC_ALL": "zh_CN.UTF-8", "COLUMNS": "80", "LINES": "24"}
    panel = subprocess.Popen(
        [sys.executable, "-c", program, "--home", home.root],
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        env=os.environ | chinese,
    )
    try:
        yield Terminal(ours)
    finally:
        panel.kill()
        panel.wait()
        os.close(ours)
        os.close(theirs)


def test_chinese_typed_into_the_filter_and_a_message_reaches_dsh(web):
    model = web.sandbox.model
    wanted, other = web.create(web.sandbox.workspace("账单迁移")), web.create()
    for session in (wanted, other):
        web.run(session, "Hello")
    with chinese_panel(web.sandbox.home) as terminal:
        terminal.shows("会话")
        terminal.type("/")
        terminal.shows("保留筛选")
        terminal.type("迁移")
        terminal.shows("会话 1/")
        terminal.shows("空闲")
        terminal.type("\r")
        terminal.shows("消息")
        terminal.type("m")
        terminal.shows("发消息给")
        terminal.type("请先备份，再迁移 🙂\r")
        eventually(lambda: "请先备份，再迁移 🙂" in model.of(wanted)[-1].user_text)
    assert len(model.of(other)) == 1
