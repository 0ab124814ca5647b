"""The classifier, and the rules around it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.errors import UsageError
from dshsuite.features.reasoning.bands import parse_mode
from dshsuite.features.reasoning.classify import classify
from dshsuite.features.reasoning.personas import core_tools, family_of
from dshsuite.features.reasoning.settings import ReasoningSettings, WordSettings
from dshsuite.features.reasoning.tasks import follow_task

STOCK = WordSettings()


@pytest.mark.parametrize(
    ("text", "band"),
    [
        ("Build a snake game", "react"),
        ("MAKE  A landing page", "react"),
        ("Fix the login redirect", "spec"),
        ("Fix the build", "spec"),
        ("Create the endpoint and review it", "weak"),
        ("Create this, create that, then review", "react"),
        ("从零写一个贪吃蛇游戏", "react"),
        ("登录为什么报错", "spec"),
        ("請修復這個錯誤", "spec"),
        ("帮我fix一下", "spec"),
        ("hello", "weak"),
        ("", "weak"),
        # Words inside words, paths and options.
        ("The prefix of this fixture, before breakfast, for a developer's preview", "weak"),
        ("Open src/build/out.js, build.gradle and fix_paths with --fix", "weak"),
        ("开发者文档里的响应用法", "weak"),
        # Negation.
        ("Don't refactor anything, implement the export", "react"),
        ("Don’t fix or refactor; create a copy", "react"),
        ("Create a parser without breaking it, no need to review", "react"),
        ("Don't forget to fix it", "spec"),
        ("Why not fix it?", "spec"),
        ("不要重构，写一个新的", "react"),
        ("分别修复这两处", "spec"),
        # A fault is told of, and a build word only says where.
        ("The checkout page has a bug: it crashes when I create an order.", "spec"),
        ("这个脚本跑不起来，帮我看看哪里有问题", "spec"),
        ("Generating the PDF throws a TypeError", "spec"),
        ("Create account button does nothing and the page won't load", "spec"),
        ("Build fails on Windows since yesterday", "spec"),
        ("Users can't create invoices any more", "spec"),
        ("Fix the create endpoint", "spec"),
        ("创建订单的时候报错了", "spec"),
        ("网站打不开，游戏也闪退", "spec"),
        ("生成报表失败，怎么回事", "spec"),
        # Something new is asked for, and a fault only describes it.
        ("Build a client that retries when a request fails, and logs errors", "react"),
        ("Implement retries for failed uploads", "react"),
        ("I want to create a page that lists crashes", "react"),
        ("Write a function that throws on a wrong password", "weak"),
        ("写一个脚本，统计日志里的报错和异常", "react"),
        ("请用python实现失败重试", "react"),
        ("给我来个贪吃蛇游戏", "react"),
        ("解释一下这个脚本", "weak"),
        # What was pasted.
        (
            "Fix this:\n--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n create a\n\n-build a\n+ create a\n+ build a",
            "spec",
        ),
        ("Fix this:\n-build the index\n+create the index\n+  generate a key", "spec"),
        ("What does this do?\nconst build = make();\nif (x) {\n\tthrow error\n}", "weak"),
        ("Fix this:\n```\nbuild build create\n```", "spec"),
        ("Fix this:\n~~~log\nbuild build create", "spec"),
        ("Fix this:\n\n    build build\n    create\n", "spec"),
        ("Fix `npm run build` and `create`", "spec"),
        ("Fix https://example.com/?q=build&do=create", "spec"),
        ("Fix it\n2026-01-02 10:00:01 build start\n[INFO] generate\nnpm ERR! build\n$ make a", "spec"),
        ("DEBUG THE LOGIN", "spec"),
        ("Steps:\n\n    - create a form\n", "react"),
    ],
)
def test_bands(text, band):
    assert classify(text, STOCK).band == band


def test_a_message_is_complex_by_a_word_or_by_length():
    assert classify("Give me an overview", STOCK).is_complex
    assert classify("分析这个模块", STOCK).is_complex
    assert classify("x" * 121, STOCK).is_complex
    assert not classify("x" * 120, STOCK).is_complex
    assert not classify("The filesystem designer", STOCK).is_complex


def test_the_users_words_add_to_ours_and_beat_them():
    words = WordSettings(build=("Scaffold", "review"), fix=("c++ crash", "исправь"), ignore=("create",))
    assert classify("scaffold and review", words).build == ("scaffold", "review")
    assert classify("Create a C++  crash, исправь, неисправь", words).matched == ["c++ crash", "исправь"]


def test_the_request_is_found_at_either_end_of_a_long_paste():
    paste = "a line of something else\n" * 50_000
    assert classify(f"Fix this\n{paste}", STOCK).band == classify(f"{paste}Fix this", STOCK).band == "spec"


@given(
    st.lists(st.sampled_from(["fix", "build", "not", "```", "\n", "\n\n    ", "修复", "x" * 50]), max_size=12)
)
def test_line_ends_case_and_a_byte_order_mark_change_nothing(parts):
    text = " ".join(parts)
    assert classify("\ufeff" + text.upper().replace("\n", "\r\n"), STOCK) == classify(text, STOCK)


@pytest.mark.parametrize(
    ("token", "band"),
    [
        *((" Spec-Lean ", "spec"), ("balanced", "mixed"), ("router", "weak"), ("0", "spec"), ("1%", "spec")),
        *(("0.19", "spec"), ("20", "mixed"), (".49", "mixed"), ("50", "react"), ("1.0", "react")),
        *(("-3", "spec"), ("900", "react")),
    ],
)
def test_mode_tokens(token, band):
    assert parse_mode(token).band == band


@pytest.mark.parametrize("token", ["1", "", " ", "nan", "1e3", "fast"])
def test_an_ambiguous_token_is_refused_with_the_valid_forms(token):
    with pytest.raises(UsageError, match="spec, mixed, react, weak, auto"):
        parse_mode(token)


def test_other_vendors_are_in_no_family():
    models = ("DeepSeek-V4-Flash", "deepseek/deepseek-v4-pro", "gemini-flash", "gpt-pro")
    assert [family_of(model, ReasoningSettings()) for model in models] == ["flash", "pro", None, None]


def test_the_spec_preset_gives_mixed_the_react_tools_and_sight_to_a_vision_model():
    assert "grep" in core_tools("standard", "mixed", "m")
    assert set(core_tools("spec", "mixed", "m-vision")) == {
        *core_tools("standard", "react", "m"),
        "read_image",
    }


@pytest.mark.parametrize(
    "conversation",
    [
        {
            "Hi there!": False,
            "What is the capital of France?": False,
            "Add pagination to the orders endpoint": True,
            "Now add sorting to the orders endpoint": False,
            "That still fails with an empty list": False,
            "thanks, looks good": False,
            "commit and update the changelog": False,
            "Write release notes for version two": True,
            "New task: translate the release notes": True,
        },
        {
            "你好": False,
            "给订单接口添加分页": True,
            "订单接口的排序不对": False,
            "继续": False,
            "请翻译用户手册": True,
        },
    ],
)
def test_only_a_change_of_task_counts(conversation):
    task, found = None, {}
    for text in conversation:
        task, found[text] = follow_task(task, text, classify(text, STOCK))
    assert found == conversation


def test_the_cli_reports_band_complexity_and_words(cli):
    report = cli("reasoning", "classify", "Refactor and fix the parser", "--json").json
    assert (report["band"], report["complex"], report["matched"]) == ("spec", True, ["refactor", "fix"])
    assert cli("reasoning", "classify", "- build a game").out.startswith("react: build 1 (build), fix 0")
    assert cli("reasoning", "classify", "x", "--preset", "fast").status == 2


def test_the_cli_uses_the_users_settings(cli):
    cli("config", "set", "reasoning.words.fix", "[Flaky]")
    assert cli("reasoning", "classify", "A flaky test", "--json").json["band"] == "spec"
