"""`dshsuite usage`, and the cost in `dshsuite sessions`."""

import csv
import io
import time

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from dshsuite.client.price_book import price_book
from dshsuite.client.usage import usage_report
from dshsuite.store.side_calls import SideCall, SideCalls
from tests.support import FLASH, PRO
from tests.usage.support import DEEPSEEK, MILLION, SUNDAY, LogWriter, used, utc


@pytest.fixture
def home(sandbox):
    sandbox.home.prepare()
    return sandbox.home


@pytest.fixture
def zone():
    if not hasattr(time, "tzset"):
        pytest.skip("A process cannot change its time zone on Windows.")
    with pytest.MonkeyPatch.context() as patch:
        yield lambda name: (patch.setenv("TZ", name), time.tzset())
    time.tzset()


def column(run, by, field="cost"):
    return {row[by]: row[field] for row in run.json["rows"]}


def test_each_call_is_priced_at_its_own_model_and_hour(home, cli):
    writer = LogWriter(home, at=utc("2026-12-07 00:59:59")).run(used(MILLION))
    writer.at += 1
    writer.run(used(MILLION)).run(used(0, MILLION, MILLION), PRO)
    costs = column(cli("usage", "--by", "model", "--json"), "model")
    assert costs == {f"{DEEPSEEK}/{PRO}": 0.044 + 3.96, f"{DEEPSEEK}/{FLASH}": 0.45}
    assert cli("sessions", "--json").json[0]["cost"] == pytest.approx(4.454)


def test_days_are_local_by_event_and_follow_a_change_of_zone(home, cli, zone):
    writer = LogWriter(home, at=utc("2026-12-05 18:14")).run(used(1))
    writer.at += 120
    writer.run(used(20))
    zone("UTC")
    assert column(cli("usage", "--json"), "day", "input") == {"2026-12-05": 21}
    zone("NPT-5:45")
    assert column(cli("usage", "--json"), "day", "input") == {"2026-12-05": 1, "2026-12-06": 20}
    assert cli("usage", "--since", "2026-12-06", "--by", "project", "--json").json["total"]["input"] == 20
    assert cli("usage", "--until", "2026-12-05", "--json").json["total"]["input"] == 1


def test_subagents_and_side_calls_count_once_and_every_grouping_adds_up(home, control, cli):
    LogWriter(home, "root").run(used(MILLION))
    LogWriter(home, "child", parentSession="root", origin="subagent").run(used(2 * MILLION))
    LogWriter(home, "grandchild", parentSession="child", origin="subagent", cwd="/b").run(used(4 * MILLION))
    for session in ("root", "deleted"):
        SideCalls(control.db).book(SideCall(SUNDAY, session, "advisor", DEEPSEEK, PRO, MILLION, 0, 0, 0))
    run = cli("usage", "--by", "session", "--json")
    assert column(run, "session") == {"root": 0.81, "deleted": 0.66, "grandchild": 0.6, "child": 0.3}
    with_subagents = column(run, "session", "cost_with_subagents")
    assert with_subagents == {"root": 1.71, "deleted": 0.66, "grandchild": 0.6, "child": 0.9}
    for by in ("day", "model", "project"):
        assert sum(column(cli("usage", "--by", by, "--json"), by).values()) == pytest.approx(2.37)


def test_side_calls_follow_a_database_that_was_emptied(home, control):
    for tokens in (5, 7):
        SideCalls(control.db).db.execute("DELETE FROM side_calls")
        SideCalls(control.db).book(SideCall(SUNDAY, "s1", "advisor", DEEPSEEK, PRO, tokens, 0, 0, 0))
        assert usage_report(control, "day").total.input == tokens


def test_an_unpriced_model_is_named_until_the_user_prices_it(home, cli):
    LogWriter(home, "local").run(used(MILLION), "qwen", "lab")
    assert cli("usage", "--json").json["total"]["cost"] is cli("sessions", "--json").json[0]["cost"] is None
    assert "unpriced" in cli("sessions").out
    LogWriter(home, "paid").run(used(MILLION))
    assert "$0.15+" in cli("usage").out
    assert "1 call has no price in USD: lab/qwen" in cli("usage").out

    own = "prices: {models: [{provider: lab, input: 2, output: 0, currency: CNY}]}"
    home.config_file.write_text(f"ui: {{currency: cny}}\n{own}")
    assert "¥3.00\n" in cli("usage").out
    home.config_file.write_text("prices: [")
    assert "¥3.00\n" in cli("usage").out
    assert "config.yaml:1" in cli("usage").err


def test_a_damaged_or_newer_log_is_flagged_and_hides_no_other(home, cli):
    LogWriter(home, "good").run(used(5))
    LogWriter(home, "damaged").run(used(1)).append(b"garbage!")
    LogWriter(home, "newer", version=5).run(used(100))
    LogWriter(home, "headless").path.write_bytes(b"\0" * 99)
    run = cli("usage", "--json")
    assert (run.status, run.json["total"]["input"], len(run.json["flagged"])) == (0, 6, 3)
    assert "log format 5 is newer" in run.err
    states = {session["id"]: session["state"] for session in cli("sessions", "--json").json}
    assert states == {"good": "ended", "damaged": "ended", "newer": "unreadable", "headless": "unreadable"}


def test_titles_stay_text_in_csv_and_chinese_keeps_the_columns(home, cli):
    LogWriter(home, cwd="/proj/分级任务").run(used(5), text='=SUM(1,"2")\x1b[2J')
    LogWriter(home, "s2").run(used(1))
    row = next(csv.DictReader(io.StringIO(cli("usage", "--by", "session", "--csv").out)))
    assert (row["title"], row["input"], row["currency"]) == ('\'=SUM(1,"2")\ufffd[2J', "5", "USD")
    table = cli("usage", "--by", "project").out.split("\n\n")[0].splitlines()
    assert (len(table), len(set(map(cell_len, table)))) == (4, 1)


@pytest.mark.parametrize(
    "arguments",
    [("--since", "2026-13-01"), ("--since", "2026-12-02", "--until", "2026-12-01"), ("--json", "--csv")],
)
def test_bad_usage_is_refused(cli, arguments):
    run = cli("usage", *arguments)
    assert (run.status, run.out, bool(run.err)) == (2, "", True)


def test_an_empty_home_costs_nothing(cli):
    assert "No model calls" in cli("usage").err
    assert (cli("usage", "--json").json["total"]["cost"], cli("usage", "--json").json["rows"]) == (0, [])


def test_no_settings_file_prices_as_an_empty_one_does(home, control):
    unread = price_book(control)
    home.config_file.write_text("")
    assert replace(price_book(control), stamp=unread.stamp) == unread
