"""People read their own language, and a model reads the same whichever that is."""

from dshsuite.client import HomeControl
from dshsuite.client.sessions import find_session
from dshsuite.contracts.hosts import ask_session, live_sessions
from dshsuite.contracts.requests import Send
from dshsuite.demo.script import Say, bash, call
from dshsuite.features.steering.api import open_asks
from dshsuite.i18n import speaking
from tests.support import eventually

NO_ADVICE = "tiers: {effort_failures: 0}"
"""Failed calls in a row would draw an advisor's call, which arrives when it will."""


def open_session(web, folder=None):
    session = web.create(folder)
    eventually(lambda: session in live_sessions(HomeControl(web.sandbox.home)))
    return session


def test_a_command_typed_in_dsh_is_answered_in_the_language_of_the_settings(web):
    session = web.create()
    web.sandbox.home.config_file.write_text("ui: {language: zh}\n")
    assert "所有请求都用强力档" in web.command(session, "/tier strong")["text"]
    assert web.command(session, "/stop") == {"kind": "error", "text": "当前没有进行中的轮次。"}


def test_a_request_is_answered_in_the_language_of_whoever_made_it(web):
    session, control = open_session(web), HomeControl(web.sandbox.home)
    with speaking("zh"):
        assert "默认模式" in ask_session(control, session, Send("/tier status"))
    assert "Default mode" in ask_session(control, session, Send("/tier status"))


def test_the_guard_asks_in_chinese_and_understands_the_answer(web, tmp_path):
    (scratch := tmp_path / "app" / "scratch").mkdir(parents=True)
    session, control = web.create(scratch.parent), HomeControl(web.sandbox.home)
    control.home.config_file.write_text("ui: {language: zh}\nguard: {action: ask}\n")
    web.sandbox.model.script(bash("rm -r scratch$UNSET"), Say("Done."), session=session)
    web.prompt(session, "Tidy up.")
    (ask,) = eventually(lambda: open_asks(control, find_session(control, session)))
    assert "会删除目录及其全部内容" in ask.questions[0].question
    web.command(session, "/answer 允许一次")
    web.wait(session)
    assert not scratch.exists()


def test_a_model_is_sent_the_same_in_either_language(web, tmp_path):
    (folder := tmp_path / "app" / "scratch").mkdir(parents=True)
    control, model = HomeControl(web.sandbox.home), web.sandbox.model

    def sent_under(language):
        control.home.config_file.write_text(
            f"ui: {{language: {language}}}\nsavings: {{carry_over: off}}\n{NO_ADVICE}"
        )
        session = open_session(web, folder.parent)
        model.script(
            bash("dshsuite tier strong"),
            call("tier_status"),
            call("dev_inject_plugin", dir="scratch"),
            call("lock_stage", level="L1"),
            Say("Which folder?"),
            session=session,
        )
        with speaking(language):
            for line in ("/dev on", "/graded Tidy up"):
                ask_session(control, session, Send(line))
        last = eventually(lambda: next((each for each in model.of(session) if len(each.results) == 4), None))
        web.wait(session)
        notes = [line for line in last.user_text.splitlines() if not line.startswith("Time sampled")]
        return [last.system, last.tools, notes, last.results]

    english = sent_under("en")
    assert all(text in str(english) for text in ("only reads", "Default mode", "has no package.json"))
    assert sent_under("zh") == english
