"""What a reroute leaves behind in DSH: its last header, and a history that another model wrote."""

import base64
import threading

import pytest

from dshsuite.demo.script import Fail, Hang, Say, blocks_of, call, think
from dshsuite.demo.web import WebDsh
from tests.modes.test_web import png
from tests.support import FLASH, PRO, eventually, sdk_host, write_settings

WITH_BACKUP = "tiers: {cheap: {model: deepseek-flash, fallback: [{provider: backup, model: b1}]}}"
LOOK = call("glob", pattern="*")
LONG_PROMPT = "Something to summarise. " * 200


def projections_of(dsh, session):
    (item,) = (each for each in dsh.rpc("session/list", _request={})["items"] if each["sessionId"] == session)
    return item["projections"]["values"]


def compact(dsh, session):
    """The requests that `/compact` makes."""
    requests = dsh.sandbox.model.requests
    before = len(requests)
    result = dsh.command(session, "/compact")
    assert result["kind"] == "success", result
    return list(requests)[before:]


def thoughts(request):
    blocks = (block for message in request.messages for block in blocks_of(message["content"]))
    return [block["thinking"] for block in blocks if block["type"] == "thinking"]


@pytest.mark.parametrize("ending", ["completed", "failed", "cancelled"])
def test_an_image_is_accepted_however_a_turn_on_a_text_only_model_ended(rig, ending):
    web, session = rig.dsh, rig.dsh.create()
    web.command(session, "/plan")
    last = {"completed": Say("A plan."), "failed": Fail(400, "content_filter"), "cancelled": Hang()}[ending]
    rig.model.script(LOOK, last, session=session)
    web.prompt(session, "Plan it.")
    eventually(lambda: len(rig.model.of(session)) >= 2)
    if ending == "cancelled":
        web.cancel(session)
    web.wait(session)
    assert rig.model.of(session)[1].model == PRO
    assert projections_of(web, session)["modelSelection"]["next"]["model"] == FLASH

    web.command(session, "/plan off")
    web.run(session, "Look at this.", png())
    request = rig.model.of(session)[-1]
    assert (request.model, request.has_image) == (FLASH, True)


def test_an_image_is_accepted_while_a_text_only_model_works(rig):
    web, session, may_reply = rig.dsh, rig.dsh.create(), threading.Event()
    web.command(session, "/tier strong")
    rig.model.script(lambda _request: may_reply.wait(30) and Say("Done."), session=session)
    web.prompt(session, "Work.")
    eventually(lambda: rig.model.of(session))
    try:
        web.prompt(session, "Look at this.", png())
    finally:
        may_reply.set()
    eventually(lambda: rig.model.of(session)[-1].has_image)
    assert [request.model for request in rig.model.of(session)] == [PRO, FLASH]


def test_a_model_that_takes_no_images_can_still_have_one_read(rig, tmp_path):
    workspace = rig.dsh.sandbox.workspace(tmp_path.name)
    (workspace / "dot.png").write_bytes(base64.b64decode(png()["data"]))
    session = rig.dsh.create(workspace)
    rig.command(session, "/tier strong")
    assert rig.turn(session, call("read_image", file_path="dot.png")) == [PRO, FLASH]
    assert rig.model.of(session)[-1].has_image


def test_rerouted_sessions_reopen_on_their_own_model_with_us_and_without(sandbox, model, cli):
    sandbox.install()
    write_settings(sandbox.home, "tiers: {mode: strong}")
    with WebDsh(sandbox) as web:
        finished, cancelled, killed = sessions = [web.create() for _ in range(3)]
        web.run(finished, "Work.")
        for session in (cancelled, killed):
            model.script(LOOK, Hang(), session=session)
            web.prompt(session, "Work.")
        eventually(lambda: len(model.requests) == 5)
        web.cancel(cancelled)
        web.wait(cancelled)
        web.process.kill()
    assert {request.model for request in model.requests} == {PRO}

    assert "1 closed web session keeps its last model" in cli("uninstall").out
    sandbox.install()
    with WebDsh(sandbox) as web:
        web.run(killed, "Look at this.", png())
    sandbox.home.patch_file.unlink()
    with WebDsh(sandbox) as web:
        for session in sessions:
            web.run(session, "Look at this.", png())
            assert (model.of(session)[-1].model, model.of(session)[-1].has_image) == (FLASH, True)


def test_compaction_leaves_a_fallback_that_is_no_longer_in_use(rig):
    write_settings(rig.control.home, WITH_BACKUP)
    session = rig.dsh.create()
    assert rig.turn(session, Fail(402), text=LONG_PROMPT) == [FLASH, "b1"]
    rig.command(session, "/tier off")
    assert [request.model for request in compact(rig.dsh, session)] == [FLASH]


def test_compaction_takes_the_next_requests_route_and_is_billed_to_it(rig, cli):
    session = rig.dsh.create()
    rig.command(session, "/tier strong")
    rig.turn(session, text=LONG_PROMPT)
    (request,) = compact(rig.dsh, session)
    assert (request.model, request.effort) == (PRO, "max")
    assert rig.model.bill[-1].cache_read > 10 * rig.model.bill[-1].input

    def tokens_on_pro():
        rows = cli("usage", "--by", "model", "--json").json["rows"]
        return sum(row["output"] for row in rows if PRO in str(row.values()))

    rig.turn(session, text=LONG_PROMPT)
    before = tokens_on_pro()
    compact(rig.dsh, session)
    eventually(lambda: tokens_on_pro() >= before + rig.model.bill[-1].output)


def test_compaction_moves_on_from_a_route_that_fails(rig):
    session = rig.dsh.create()
    rig.turn(session, text=LONG_PROMPT)
    rig.command(session, "/tier strong")
    rig.configure(tiers={"strong": {"model": PRO, "fallback": [{"provider": "backup", "model": "b1"}]}})
    rig.model.outages[PRO] = Fail(402)
    assert [request.model for request in compact(rig.dsh, session)] == [PRO, "b1"]


def test_compaction_ends_when_no_route_answers(rig):
    write_settings(rig.control.home, WITH_BACKUP)
    session = rig.dsh.create()
    rig.turn(session, text=LONG_PROMPT)
    rig.model.outages.update({FLASH: Fail(503), "b1": Fail(503)})
    rig.command(session, "/compact", "error")
    assert [request.model for request in rig.model.requests][1:] == [FLASH, "b1", FLASH]


def test_tool_calls_of_a_fallback_go_back_with_a_thinking_block(rig):
    write_settings(rig.control.home, WITH_BACKUP)
    session = rig.dsh.create()

    def heal(_request):
        rig.command(session, "/tier off")
        return LOOK

    rig.model.script(LOOK, Fail(402), LOOK, heal, LOOK)
    assert rig.turn(session) == [FLASH, FLASH, "b1", "b1", FLASH, FLASH]
    assert not rig.model.rejected
    back, later = rig.model.of(session)[-2:]
    assert [bool(thought.strip()) for thought in thoughts(later)] == [True, False, False, True]
    assert later.messages[: len(back.messages)] == back.messages
    compact(rig.dsh, session)
    assert not rig.model.rejected


def test_tool_calls_made_with_thinking_off_get_a_block_once_it_is_on(rig):
    write_settings(rig.control.home, "tiers: {cheap: {model: deepseek-flash, effort: 'off'}}")
    session = rig.dsh.create()
    rig.turn(session, LOOK, LOOK)
    assert thoughts(rig.model.of(session)[-1]) == []
    rig.command(session, "/tier strong")
    assert rig.turn(session) == [PRO]
    assert thoughts(rig.model.of(session)[-1]) == [" ", " "]


def test_a_session_that_was_never_rerouted_gets_no_thinking_block(default_web):
    web, model, session = default_web, default_web.sandbox.model, default_web.create()
    selection = {"sessionId": session, "provider": "deepseek-official", "model": FLASH}
    web.rpc("session/selectModel", request=selection | {"reasoningEffort": "off"})
    model.script(LOOK, session=session)
    web.run(session, "Work.")
    web.rpc("session/selectModel", request=selection | {"reasoningEffort": "high"})
    web.run(session, "Go on.")
    assert (model.of(session)[-1].thinks, thoughts(model.of(session)[-1])) == (True, [])


def test_deepseek_behind_a_gateway_gets_the_thinking_blocks_too(sandbox, model):
    sandbox.install()
    gateway = {
        "api": "anthropic-messages",
        "baseURL": model.url,
        "apiKeyEnv": "BACKUP_KEY",
        "models": [{"id": "b1"}, {"id": "deepseek-relayed", "reasoningEfforts": {"high": "high"}}],
    }
    sandbox.configure_plugin("llm-pi-ai", {"providers": {"gateway": gateway}})
    chain = "[{provider: gateway, model: b1}, {provider: gateway, model: deepseek-relayed, effort: high}]"
    write_settings(sandbox.home, f"tiers: {{cheap: {{model: {FLASH}, fallback: {chain}}}}}")
    model.script(think("Mine.") + LOOK, Fail(402), LOOK, Fail(404), think("Its own.") + LOOK)
    with sdk_host(sandbox) as dsh:
        assert dsh.run("Work.").finish_reason == "completed"
    assert (model.requests[-1].thinks, thoughts(model.requests[-1])) == (True, ["Mine.", " ", "Its own."])


@pytest.mark.parametrize(("configured", "summariser"), [(False, PRO), (True, FLASH)])
def test_an_overflow_is_summarised_on_the_tier_unless_the_user_named_a_model(
    sandbox, model, configured, summariser
):
    sandbox.install()
    write_settings(sandbox.home)
    if configured:
        named = {"summarizationProvider": "deepseek-official", "summarizationModel": FLASH}
        sandbox.configure_plugin("compaction-basic", named)

    def overflow(_request):
        write_settings(sandbox.home, "tiers: {mode: strong}")
        return Fail(400, "This model's maximum context length is 1000000 tokens")

    model.script(LOOK, overflow)
    with sdk_host(sandbox) as dsh:
        assert dsh.run(LONG_PROMPT).finish_reason == "completed"
    assert [request.model for request in model.requests] == [FLASH, FLASH, summariser, PRO]


def test_the_title_comes_from_a_route_that_works(rig):
    session = rig.dsh.create()
    rig.model.titles[session] = "A fine title"
    rig.model.served = {FLASH}
    rig.command(session, "/tier strong")
    rig.turn(session)
    eventually(lambda: projections_of(rig.dsh, session).get("title") == "A fine title")
