"""The rules of budgets, answers and alerts, with no DSH."""

from datetime import date

import pytest

from dshsuite.errors import UsageError
from dshsuite.features.budgets.rules import RepeatCounter, Spent, breaches, budgets_of, parse_budget
from dshsuite.features.budgets.settings import BudgetSettings
from dshsuite.features.steering.asks import (
    Choice,
    Option,
    Question,
    approval,
    ask_from_questions,
    parse_answers,
)
from dshsuite_tui.alerts import notification


@pytest.mark.parametrize(
    ("calls", "highest"), [("aaaa", 4), ("abababab", 4), ("abcabcabc", 3), ("t1t2t3t4t", 1), ("aab", 2)]
)
def test_only_calls_that_bring_nothing_new_add_up(calls, highest):
    assert max(map(RepeatCounter().count, calls)) == highest


def test_a_resume_ends_with_its_day_and_with_its_amount():
    settings, monday = BudgetSettings(day=10), Spent(0, 15, date(2027, 1, 4), "USD")
    resumed = {budget.key: 12 for budget in budgets_of(settings, monday)}

    assert not list(breaches(settings, monday, resumed))
    assert list(breaches(settings, Spent(0, 22, monday.today, "USD"), resumed))
    assert list(breaches(settings, Spent(0, 15, date(2027, 1, 5), "USD"), resumed))
    assert list(breaches(BudgetSettings(day=11), monday, resumed))


def test_budget_takes_words_as_people_type_them():
    assert parse_budget("PAUSE  $2.50", "USD") == {"action": "pause", "session": 2.5}
    assert parse_budget("Off", "USD") == {"session": None}


@pytest.mark.parametrize("text", ["¥50", "￥５０", "50元", "50 RMB", "cny 50"])
def test_an_amount_in_the_other_currency_is_converted_or_refused(text):
    assert parse_budget(text, "CNY") == {"session": 50}
    assert parse_budget(f"{text} cheap", "USD", 8) == {"session": 6.25, "action": "cheap"}
    assert parse_budget("$2", "CNY", 8) == {"session": 16}
    with pytest.raises(UsageError, match="Budgets are in USD"):
        parse_budget(text, "USD")


@pytest.mark.parametrize("text", ["0", "-1", "nan", "inf", "2,50", "1 2", "pause cheap", "lots", "$5元"])
def test_budget_refuses_what_is_not_one_amount_and_one_action(text):
    with pytest.raises(UsageError):
        parse_budget(text, "USD", 8)


def test_a_label_that_is_a_number_beats_a_position_and_one_answer_keeps_its_bars():
    ask = ask_from_questions("a", (Question("q", "How many?", options=(Option("2"), Option("4"))),))

    assert parse_answers(ask, "2") == (Choice("q", ("2",)),)
    assert parse_answers(ask, "ls | wc") == (Choice("q", (), "ls | wc"),)


def test_an_approval_shows_all_of_a_long_command_and_takes_no_vague_answer():
    command = "true; " * 2_000 + "echo last"
    ask = approval("a", "bash", None, {"command": command})

    assert command in ask.questions[0].detail
    with pytest.raises(UsageError):
        parse_answers(ask, "sure")


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"TERM": "xterm-256color"}, "\x1b]9;dshsuite: a;\ufffd]0;b\ufffd\a"),
        ({"TERM": "xterm-kitty"}, "\x1b]99;;dshsuite: a;\ufffd]0;b\ufffd\x1b\\"),
        ({"TERM": "foot"}, "\x1b]777;notify;dshsuite;a,\ufffd]0,b\ufffd\a"),
        ({"TMUX": "1"}, "\x1bPtmux;\x1b\x1b]9;dshsuite: a;\ufffd]0;b\ufffd\a\x1b\\"),
    ],
)
def test_a_notification_suits_the_terminal_and_its_text_stays_text(environment, expected):
    assert notification("a;\x1b]0;b\a", "auto", environment) == expected
