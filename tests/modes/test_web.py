"""The routing modes in the web profile, judged by the requests that reach the model."""

import base64
import struct
import threading
import zlib
from itertools import pairwise

from dshsuite.client import HomeControl
from dshsuite.demo.script import Say, call
from dshsuite.demo.web import WebDsh
from dshsuite.store.journal import Journal
from tests.support import FLASH, PRO, eventually, write_settings


def png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", 32, 32, 8, 0, 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\x80" * 32) * 32)
    data = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return {"type": "image", "mediaType": "image/png", "data": base64.b64encode(data).decode()}


def next_model(dsh, session, *blocks):
    dsh.run(session, "Go on.", *blocks)
    return dsh.sandbox.model.requests[-1].model


def reasons(dsh, session):
    entries = Journal(HomeControl(dsh.sandbox.home).db).of_session(session)
    return "\n".join(str(entry.text) for entry in entries)


def test_every_door_sets_the_mode(web, cli):
    session = web.create()
    assert next_model(web, session) == FLASH
    assert web.command(session, "/tier STRONG")["kind"] == "success"
    assert next_model(web, session) == PRO
    assert cli("tier", "cheap", "--session", session.removeprefix("session-")[:8]).status == 0
    assert next_model(web, session) == FLASH
    assert "strong" in cli("send", session, "/tier strong").out
    assert next_model(web, session) == PRO
    web.sandbox.home.session_config(session).write_text("tiers: {mode: cheap}\n")
    assert next_model(web, session) == FLASH
    assert web.command(session, "/tier fastest")["kind"] == "error"


def test_the_default_governs_only_sessions_with_no_mode_of_their_own(web, cli):
    plain, pinned = web.create(), web.create()
    web.command(pinned, "/tier cheap")
    assert cli("tier", "strong").status == 0
    assert (next_model(web, plain), next_model(web, pinned)) == (PRO, FLASH)


def test_a_project_overrides_the_default(web):
    project = web.sandbox.workspace("important")
    write_settings(web.sandbox.home, f"projects:\n  {project}:\n    tiers: {{mode: strong}}\n")
    assert (next_model(web, web.create(project)), next_model(web, web.create())) == (PRO, FLASH)


def test_a_save_in_mid_turn_governs_the_very_next_request_and_keeps_the_prefix(web):
    session, model = web.create(), web.sandbox.model

    def switch(mode):
        def line(_request):
            write_settings(web.sandbox.home, f"tiers:\n  mode: {mode}\n")
            return call("glob", pattern=f"*.{mode}")

        return line

    model.script(switch("strong"), switch("strong"), switch("off"), switch("strong"), switch("delegated"))
    web.run(session, "Work.")

    requests = model.of(session)
    assert [request.model for request in requests] == [FLASH, PRO, PRO, FLASH, PRO, FLASH]
    for earlier, later in pairwise(requests):
        assert (later.system, later.body["tools"]) == (earlier.system, earlier.body["tools"])
        assert later.user_text.strip() == earlier.user_text.strip()
        assert {message["role"] for message in later.messages} <= {"user", "assistant"}


def test_a_request_is_journalled_while_it_waits_for_its_reply(web):
    session, model = web.create(), web.sandbox.model
    journal, may_reply = Journal(HomeControl(web.sandbox.home).db), threading.Event()
    model.script(call("glob", pattern="*"), lambda _request: may_reply.wait(30) and Say("Done."))
    web.prompt(session, "Work.")
    try:
        eventually(
            lambda: [each.repeats for each in journal.of_session(session) if each.kind == "route"] == [2]
        )
    finally:
        may_reply.set()
    web.wait(session)
    assert [request.model for request in model.of(session)] == [FLASH, FLASH]


def test_auto_is_strong_in_plan_mode(web):
    session = web.create()
    web.command(session, "/plan")
    assert next_model(web, session) == PRO
    web.command(session, "/plan off")
    assert next_model(web, session) == FLASH
    eventually(lambda: "plan mode" in reasons(web, session))


def test_an_effort_that_the_model_lacks_becomes_the_next_higher_one(web, cli):
    session = web.create()
    cli("config", "set", "tiers.strong.effort", "medium")
    web.command(session, "/tier strong")
    assert next_model(web, session) == PRO
    assert web.sandbox.model.requests[-1].effort == "high"
    assert "medium" in web.command(session, "/tier")["text"]


def test_a_context_with_images_stays_off_a_text_only_model(web):
    session = web.create()
    web.command(session, "/tier strong")
    assert next_model(web, session, png()) == FLASH
    assert next_model(web, session) == FLASH
    eventually(lambda: "cannot take the images" in reasons(web, session))


def test_a_model_that_would_compact_the_context_is_skipped(web, cli):
    session = web.create()
    web.run(session, "word " * 100_000)
    cli("config", "set", "tiers.strong", "{provider: backup, model: b1}")
    web.command(session, "/tier strong")
    assert next_model(web, session) == FLASH
    eventually(lambda: "would have to compact" in reasons(web, session))


def test_delegated_routes_children_alone(web, cli):
    session, model = web.create(), web.sandbox.model
    cli("config", "set", "tiers.cheap", "{provider: backup, model: b1}")
    web.command(session, "/tier delegated")
    model.script(call("subagent", description="errand", prompt="Count the files."), session=session)
    web.run(session, "Delegate.")
    child = eventually(lambda: [request for request in list(model.requests) if request.session != session])
    assert {request.model for request in child} == {"b1"}
    assert {request.model for request in model.of(session)} == {FLASH}


def test_a_fork_copies_the_mode_and_then_goes_its_own_way(web):
    session = web.create()
    web.command(session, "/tier strong")
    assert next_model(web, session) == PRO
    fork = web.rpc("session/fork", request={"sessionId": session})["sessionId"]
    assert next_model(web, fork) == PRO
    web.command(fork, "/tier off")
    assert (next_model(web, fork), next_model(web, session)) == (FLASH, PRO)


def test_send_gives_other_text_to_the_agent(web, cli):
    session, text = web.create(), "/etc/hosts is wrong; see {{model}} and [b]this[/b]"
    web.sandbox.model.script(Say("Noted."))
    assert cli("send", session, text).status == 0
    assert text in eventually(lambda: web.sandbox.model.of(session))[0].user_text


def test_picks_other_providers_restarts_and_uninstall(sandbox, cli):
    """One story, as a pick also changes the host's default and each boot takes seconds."""
    sandbox.install()
    write_settings(sandbox.home)
    sandbox.add_backup_provider()
    with WebDsh(sandbox) as dsh:
        pinned, picked = dsh.create(), dsh.create()
        for session in (pinned, picked):
            dsh.command(session, "/tier strong")
            assert next_model(dsh, session) == PRO

        dsh.pick(picked, "backup", "b1")
        assert next_model(dsh, picked) == "b1"
        dsh.command(picked, "/tier cheap")
        assert next_model(dsh, picked) == FLASH
        dsh.command(picked, "/tier off")
        assert next_model(dsh, picked) == "b1"

        foreign = dsh.create()
        assert next_model(dsh, foreign) == "b1"
        assert "not a tier's provider" in dsh.command(foreign, "/tier")["text"]

        dsh.pick(foreign, "deepseek-official", PRO)
        dsh.command(foreign, "/tier cheap")
        dsh.run(foreign, "A pick that is still pending.")
        assert next_model(dsh, foreign) == FLASH
        assert PRO not in sandbox.model.requests[-1].user_text

    with WebDsh(sandbox) as dsh:
        assert next_model(dsh, pinned) == PRO
        dsh.command(pinned, "/tier off")
        assert next_model(dsh, pinned) == FLASH
        assert next_model(dsh, foreign) == FLASH

    assert cli("uninstall").status == 0
    with WebDsh(sandbox) as dsh:
        for session in (pinned, picked, foreign):
            dsh.run(session, "After uninstall.")
            assert "Go on." in sandbox.model.requests[-1].user_text
            assert "After uninstall." in sandbox.model.requests[-1].user_text
    assert {session["state"] for session in cli("sessions", "--json").json} == {"ended"}
