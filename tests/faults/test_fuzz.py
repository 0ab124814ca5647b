"""Odd input to every parser of ours. `DSHSUITE_FUZZ` multiplies the number of examples."""

import asyncio
import io
import json
import os
import time
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from dshsuite.client import HomeControl
from dshsuite.client.sessions import list_sessions
from dshsuite.config.fields import settings_of
from dshsuite.config.parse import InvalidSettings, parse
from dshsuite.engine.wire import Wire
from dshsuite.features.guard.classify import GuardedCall, classify
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.rules import apply
from dshsuite.features.savings.rules.model import Rule
from dshsuite.home import Home
from dshsuite.logs.transcript import Transcript
from dshsuite.settings import Settings
from tests.guard.labelled import PLACE, cases
from tests.usage.support import LogWriter, used

fuzz = settings(max_examples=30 * int(os.environ.get("DSHSUITE_FUZZ", "1")))

ODD = [None, True, -1, 0, 0.5, 1e308, 2**70, "", "\0", "\ud800", "nan", "../..", "(", "~nobody", [], {}]
scalars = st.sampled_from(ODD) | st.text(max_size=8)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)


def mutated(data, value):
    """`value`, with one part of it replaced."""
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(values)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = mutated(data, value[key])
    return copy


def answers_to(line):
    async def exchange():
        async def echo(envelope):
            return envelope.data

        output = io.BytesIO()
        Wire(output, echo).receive(line)
        await asyncio.sleep(0)
        return output.getvalue().splitlines()

    return asyncio.run(exchange())


@fuzz
@given(st.data(), st.sampled_from([0, 0, 5_000]), st.binary(max_size=20))
def test_every_question_on_the_wire_gets_one_answer(data, depth, noise):
    situation = {"origin": {"route": {"provider": "p", "model": "m"}, "kind": "pick"}, "contextTokens": 1}
    question = {"topic": "Step", "data": "DATA", "situation": mutated(data, situation), "id": 7}
    payload = "[" * depth + json.dumps(data.draw(values)) + "]" * depth
    line = json.dumps(question, separators=(",", ":")).replace('"DATA"', payload, 1).encode()
    assert [answer[:8] for answer in answers_to(line + b"\n")] == [b'{"re":7,']
    assert answers_to(noise) == []


@fuzz
@given(st.data())
def test_a_log_with_odd_events_is_still_listed_and_shown(tmp_path_factory, data):
    home = Home(tmp_path_factory.mktemp("home"))
    log = LogWriter(home, compressed=False).run(used(10, 20, 30)).begin().request()
    log.in_step("tool/call", callId="c", name="bash", arguments="{}").fail(used(1), code="X").retry()
    log.event("session/title", title="A title").end("error", error={"message": "no"})
    events = list(map(json.loads, log.path.read_bytes().splitlines()))
    for _change in range(3):
        at = data.draw(st.integers(0, len(events) - 1))
        events[at] = mutated(data, events[at])
    log.path.write_text("".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events))
    control = HomeControl(home)
    control.index.sweep()
    control.index.save()
    assert len(list_sessions(control)) == 1
    transcript = Transcript(str(log.folder))
    transcript.catch_up()
    assert all(isinstance(entry.text, str) for entry in transcript.entries)


@fuzz
@given(st.sampled_from([setting.key for setting in settings_of(Settings)] + ["projects", "version"]), values)
def test_any_value_of_any_setting_is_taken_or_refused_with_its_line(tmp_path, key, value):
    for name in reversed(key.split(".")):
        value = {name: value}
    try:
        assert parse(Settings, tmp_path / "config.yaml", json.dumps(value)).own.model_dump(mode="json")
    except InvalidSettings as error:
        assert "config.yaml:1" in str(error)  # noqa: PT017


RULE = {
    "id": "r",
    "match": {"tool": "ba.h", "args": {"command": {"$re": "cat"}}},
    "guard": {"any": [{"json_path": "items.0.n", "gt": 0}, {"regex": "n", "flags": "i"}], "file_exists": "."},
    "then": [
        {"act": "read_json", "pick": ["n"], "limit": 1},
        {"act": "grep", "pattern": r"\d"},
        {"act": "stat", "path": "${cwd}"},
        {"act": "read_file_slice", "from": 0, "lines": 1},
    ],
}


@fuzz
@given(st.data())
def test_an_odd_rule_is_refused_or_runs_within_its_limit(tmp_path, data):
    text = json.dumps(data.draw(st.just({"items": [{"n": 1}]}) | values))
    result = Result(0, "bash", {"command": "cat x"}, text, cwd=str(tmp_path))
    with suppress(ValidationError, apply.Inapplicable):
        rule = Rule.model_validate(mutated(data, RULE))
        assert rule.edition
        assert not apply.matches(rule, result) or len(apply.digest(rule, result, tmp_path)) < 4_100


COMMANDS = [case.command for case in cases()]


@fuzz
@given(st.lists(st.tuples(st.sampled_from(COMMANDS), st.slices(60)), min_size=1, max_size=4), scalars)
def test_the_guard_follows_spliced_commands_quickly_and_without_a_fault(pieces, folder):
    command = "".join(text[cut.start : cut.stop] or text for text, cut in pieces)
    for tool in ("bash", "pwsh", "terminal_send", "run_code", "write"):
        arguments = dict.fromkeys(("command", "text", "code", "file_path"), command) | {"workdir": folder}
        started = time.thread_time()
        finding = classify(GuardedCall(tool, arguments, PLACE), GuardSettings())
        assert not finding or finding.rule.id not in ("unclear/fault", "unclear/state")
        assert time.thread_time() - started < 3


WORDS = """strong cheap auto off on status set fallback add remove move clear effort review policy band preset
unlock approve reject mode reopen pause alert backup b1 backup/b1 deepseek-flash max 1 0 -1 1e999 nan ² ٣ 5$
99999999999999999999999 / " ' \\ {x} %s [b] \0 \x1b[2J 中文 --"""


def test_odd_slash_commands_are_answered_without_a_fault(web):
    session, log = web.create(), web.sandbox.home.engine_logs / "engine.log"
    log.touch()
    before = len(log.read_bytes())
    names = ["tier", "tier", "tier set", "tier fallback", "advisor", "budget", "graded", "reasoning", "dev"]

    @fuzz
    @given(
        st.sampled_from([*names, "answer", "approve", "reject", "resume", "stop"]),
        st.lists(st.sampled_from(WORDS.split()), max_size=5),
    )
    def give(name, words):
        answer = web.command(session, f"/{name} {' '.join(words)}")
        assert answer["text"]
        assert b"Traceback" not in log.read_bytes()[before:]

    give()
    web.command(session, "/graded off")
