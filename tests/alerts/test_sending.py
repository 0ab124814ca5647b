"""Alerts that leave the machine, here for a server on the loopback address."""

import json

import pytest
from pydantic import SecretStr

from dshsuite.client import HomeControl
from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.hooks import TurnStopping
from dshsuite.demo.script import Fail, Hang, Say, call
from dshsuite.features.alerts.addresses import masked
from dshsuite.features.alerts.api import sender_lock
from dshsuite.features.alerts.delivery import deliver
from dshsuite.features.alerts.feature import outcome_of
from dshsuite.features.alerts.tables import Outbox
from dshsuite.home.locks import is_held
from dshsuite.i18n import phrase
from tests.alerts.support import hook_server
from tests.steering.support import DATABASE
from tests.support import eventually, open_panel, write_settings


@pytest.fixture
def hooks():
    with hook_server() as server:
        yield server


def sent_to(hooks, word):
    return sorted((title, text) for path, title, text in hooks.got if word in path)


def test_each_state_arrives_once_whatever_other_addresses_do(web, hooks, cli):
    model, home = web.sandbox.model, web.sandbox.home
    hooks.down.add("flaky")
    addresses = [f"json://{hooks.place}/{name}-s3cret" for name in ("slow", "flaky", "good", "good")]
    write_settings(home, json.dumps({"alerts": {"send": addresses}}))
    lines = {
        "Asking": call("ask_user_question", questions=[DATABASE]),
        "Blocked": Say("BLOCKED: the key is missing."),
        "Done": Say("The private answer."),
        "Failing": Fail(400, "bad request"),
        "Stopped": Hang(),
    }
    sessions = {title: web.create() for title in lines}
    for title, session in sessions.items():
        model.titles[session] = title
        model.script(lines[title], session=session)
        web.prompt(session, "Work")
    expected = [("Asking", "waiting"), ("Blocked", "blocked"), ("Done", "finished"), ("Failing", "failed")]

    eventually(lambda: len(sent_to(hooks, "good")) >= 4)
    outbox = Outbox(HomeControl(home).db)
    eventually(outbox.failures)
    report = cli("doctor").out
    assert f"address 2, json://{hooks.place}/…: it answered with status 503" in report
    assert "s3cret" not in report + cli("config", "get").out

    hooks.down.clear()
    hooks.released.set()
    for title in ("Asking", "Stopped"):
        web.cancel(sessions[title])
    eventually(lambda: not outbox.count() and not is_held(sender_lock(home)))
    assert [sent_to(hooks, name) for name in ("good", "slow", "flaky")] == [expected] * 3
    assert not outbox.failures()
    assert all(b"s3cret" not in path.read_bytes() for path in home.suite.glob("state.db*"))


async def test_an_address_is_typed_unseen_and_tested_by_a_key(sandbox, hooks):
    hooks.down.add("dead")
    typed = f"['http://{hooks.place}/hook?key=s3cret', json://{hooks.place}/dead]"
    async with open_panel(sandbox.home) as panel:
        await panel.press("7", "slash", *"alerts.send", "enter", "enter")
        await panel.shows("it stays hidden")
        panel.app.screen.query_one("Input").value = typed
        await panel.shows("✓ enter saves")
        assert "s3cret" not in panel.text
        await panel.press("enter", "T")
        await panel.tells(f"✓ http://{hooks.place}/…\n✕ json://{hooks.place}/…: it answered with status 503")
        assert "s3cret" not in panel.text + "".join(panel.notifications)
    assert [(path, title) for path, title, _text in hooks.got] == [("/hook?key=s3cret", "dshsuite")]
    eventually(lambda: not is_held(sender_lock(sandbox.home)))


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("ntfy://{}/topic", "/"),
        ("gotify://{}/token", "/message"),
        ("http://{}/a%20b?sig=x%2By%26z%3D&sp=%2Frun&Key=1", "/a%20b?sig=x%2By%26z%3D&sp=%2Frun&Key=1"),
    ],
)
def test_a_service_gets_the_text_as_it_is(hooks, address, path):
    deliver(SecretStr(address.format(hooks.place)), "修复 <b>&", "finished", "success")
    assert hooks.got == [(path, "修复 <b>&", "finished")]


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("ntfy://topic", "ntfy://…"),
        ("ntfy://ntfy.example.com/topic", "ntfy://ntfy.example.com/…"),
        ("tgram://123:abc.def/42", "tgram://…"),
        ("jsons://me.too:12/34@example.com/x", "jsons://…"),
    ],
)
def test_a_masked_address_keeps_no_secret(address, shown):
    assert masked(SecretStr(address)) == shown


def test_a_bad_address_is_refused_without_being_quoted(cli, sandbox):
    refused = cli("config", "set", "alerts.send", "s3cret")
    assert refused.status == 2
    assert "s3cret" not in refused.err
    cli("config", "set", "alerts.send", "nosuch://s3cret")
    assert "apprise does not understand" in cli("doctor").out


def test_a_check_or_a_question_decides_how_a_turn_ended():
    def kind(reply="Done.", outcome=None):
        check = outcome and CheckStatus("settled", outcome, phrase("check"))
        return outcome_of("completed", TurnStopping(reply), check)[0]

    assert [kind(outcome=each) for each in ("passed", "failed", "flagged")] == [
        "finished",
        "failed",
        "waiting",
    ]
    assert kind("Which one?") == "waiting"
