"""The ledger, the originals, the replay and the Savings view."""

import json
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from msgspec.structs import astuple

from dshsuite.features.savings import ledger
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.api import savings_report
from dshsuite.features.savings.bill import DEFAULT_PROMPT_TOKENS
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.recorder import ReductionRecorder
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Pipeline
from dshsuite.pricing.bills import Item, Totals
from dshsuite.pricing.settings import prices_in
from dshsuite.pricing.tokens import estimate
from tests.savings.support import as_read, passing, source
from tests.support import FLASH, open_panel

NOW = 1_800_000_000
ROUTE = ("deepseek-official", FLASH)
LOG = "\n".join(passing(300))


def account_of(control, session="one"):
    account = Account(Ledger(control.db), session, lambda: NOW)
    account.route = ROUTE
    return account


def shape(control, text=LOG, session="one", **settings):
    """The reduction of a test run, stored as an engine stores it; None if there is no room."""
    originals, settings = Originals(control.db, control.home), SavingsSettings(**settings)
    recorder = ReductionRecorder(account_of(control, session), originals)
    result = Result(1, "bash", {"command": "pytest [b]all"}, text)
    change = Pipeline(recorder, None).shape(result, settings).change
    if not originals.write(change.original, text, settings.originals_bytes):
        return None
    recorder.book(result, change, settings)
    return change


def write_log(control, *steps, session="past"):
    """Each step is a tool, its arguments and its text; or None for a compaction."""
    config = {"provider": ROUTE[0], "model": ROUTE[1]}
    events = [{"type": "request/header", "data": {"header": {"config": config}}}]
    for number, step in enumerate(steps):
        if step is None:
            span = {"op": "replace", "startSeq": 1, "endSeq": len(events) - 1}
            events.append({"type": "user/message", "data": {}, "surfaceOp": span})
            continue
        message = {"source": {"callId": f"c{number}"}, "content": [{"type": "text", "text": step[2]}]}
        events += [
            {"type": "assistant/message", "data": {}, "surfaceOp": "append"},
            {
                "type": "tool/call",
                "data": {"callId": f"c{number}", "name": step[0], "arguments": json.dumps(step[1])},
            },
            {"type": "tool/result", "data": {"message": message}, "surfaceOp": "append"},
        ]
    lines = [{"type": "session", "version": 4, "id": session, "cwd": "/proj"}]
    lines += [event | {"seq": seq, "time": NOW * 1000} for seq, event in enumerate(events)]
    (folder := control.home.session_logs / "--work--" / session).mkdir(parents=True)
    (folder / "session.v4.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return folder / "session.v4.jsonl"


def test_money_is_a_miss_once_then_hits_until_compaction_and_net_may_be_negative(control):
    account = account_of(control)
    account.book("logs", tool="bash", before=1_100, after=100)
    account.book("schema", subject="tier_route", after=2_000)
    account.book("logs", tool="bash", before=9_000, dry=True)
    account.book("cache", rebilled=5_000)
    account.requests = 4
    account.end_carrying()
    account.requests = 11
    account.flush()

    def cost(**tokens):
        return prices_in(control.config).cost(*ROUTE, NOW, **tokens)

    report = savings_report(control, {})
    assert (report.net.tokens, report.dry_run.tokens) == (-1_000, 9_000)
    assert report.by_kind["trim"].money == pytest.approx(cost(input=1_000, cache_read=3_000))
    assert report.by_technique["schema"].money == pytest.approx(-cost(input=2_000, cache_read=20_000))
    assert report.by_technique["cache"].money == pytest.approx(cost(cache_read=5_000) - cost(input=5_000))


def test_a_period_compares_the_saving_and_the_bill_of_the_same_days(control, monkeypatch):
    noon = datetime(2027, 1, 10, 12)
    monkeypatch.setattr(time, "time", noon.timestamp)
    for hours_ago in (30, 1):
        account = Account(Ledger(control.db), "one", (noon - timedelta(hours=hours_ago)).timestamp)
        account.route = ROUTE
        account.book("repeat", tool="bash", before=1_000_000)
    bills = {"one": [Item(date(2027, 1, day), *ROUTE, Totals(spent=1)) for day in (9, 10)]}

    last_day, all_time = savings_report(control, bills, days=1), savings_report(control, bills)
    assert (last_day.net.entries, all_time.net.entries) == (1, 2)
    assert (last_day.bill_share, all_time.bill_share) == pytest.approx((0.15 / 1.15, 0.3 / 2.3))


def test_old_entries_are_merged_and_no_total_changes(control, monkeypatch):
    monkeypatch.setattr(ledger, "KEPT_ENTRIES", 10)
    monkeypatch.setattr(ledger, "MERGED_AT_ONCE", 140)
    book = Ledger(control.db)
    for number in range(150):
        account = Account(book, f"session{number // 7}", lambda at=NOW + number * 1_800: at)
        account.route = ROUTE
        account.book("rule", tool="bash", rule="top", before=900 + number, after=50, dry=number % 9 == 0)
        account.requests += 3
        account.result_tokens += 1_000
        account.flush()
    before, record = savings_report(control, {}), book.record_of("top")
    for _twice in range(2):
        book.merge_oldest(prices_in(control.config).rates)
    after = savings_report(control, {})
    assert len(book.latest(999)) == 10
    assert control.db.value("SELECT COUNT(*) FROM ledger_merged") < 20
    assert control.db.value("SELECT COUNT(*) FROM ledger_results") < 20
    assert (book.record_of("top"), after.result_tokens) == (record, 150_000)
    for old, new in zip(
        *([each.net, each.dry_run, *each.by_day.values()] for each in (before, after)), strict=True
    ):
        assert astuple(new) == pytest.approx(astuple(old))
    assert after.running_net(5)[-1] == before.net.tokens


def test_an_unknown_price_is_not_zero(control, cli):
    account_of(control).book("logs", tool="bash", before=500, provider="local", model="mine")
    assert cli("savings", "--json").json["net"]["money"] is None
    assert "unpriced" in cli("savings", "--by", "tool").out


def test_only_the_panels_copies_make_way_and_never_an_original_that_a_result_names(control):
    originals = Originals(control.db, control.home)
    originals.add(100, "ended", 20_000, "before", "after", None)
    files = [shape(control, session=session, originals_mb=0.05).original for session in ("ended", "open")]
    assert shape(control, session="open", originals_mb=0.05) is None
    assert all(file.exists() for file in files)
    assert originals.texts(100) is None
    assert originals.size <= 50_000


def test_tidying_removes_only_old_files_with_no_row_and_counts_again(control):
    kept, originals = shape(control).original, Originals(control.db, control.home)
    size, stray = originals.size, originals.folder / "000000001.txt"
    stray.touch()
    control.db.execute("DELETE FROM originals_size")
    originals.tidy(stray.stat().st_mtime + 60)
    assert (stray.exists(), originals.size) == (True, size)
    originals.tidy(stray.stat().st_mtime + 8 * 86_400)
    assert (stray.exists(), kept.exists()) == (False, True)


def test_an_original_has_no_line_that_read_would_cut(control):
    text = f"{'数据😀' * 3_000}\r\n{LOG}"
    lines = Path(shape(control, text).original).read_bytes().decode().split("\n")
    assert max(len(line.encode("utf-16-le")) // 2 for line in lines) <= 2_000
    assert Originals(control.db, control.home).texts(1)[0] == text


def test_replay_follows_compactions_and_reads_past_a_damaged_log(control, cli, tmp_path):
    read = ("read", {"file_path": "app.py"}, as_read(source()))
    write_log(control, read, read, None, read, ("bash", {"command": "pytest"}, LOG))
    with write_log(control, read, session="damaged").open("a") as log:
        log.write("not json\n")
    run = cli("savings", "replay", "--json", "--emit", tmp_path / "out.jsonl")
    emitted = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert list(emitted[0]) == ["session", "call_id", "tool", "before", "after"]
    assert [source()[50] in each["after"] for each in emitted] == [True, True, False, True, False]
    assert run.json["by_kind"]["dedupe"]["entries"] == 1
    assert "damaged" in run.err
    nothing = cli("savings", "replay", "--level", "off", "--json").json["net"]
    assert (nothing["tokens"], nothing["money"]) == (0, 0)
    assert not (control.home.suite / "outputs").exists()
    assert "Nothing is booked yet" in cli("savings").err


def test_replay_puts_the_share_of_the_bill_first(control, cli):
    report = "\n".join(source())
    write_log(control, ("bash", {"command": "pytest"}, LOG), *[("bash", {"command": "./a"}, "ok")] * 2)
    alone = cli("savings", "replay", "--json").json
    write_log(control, ("subagent", {}, report), ("bash", {"command": "./a"}, "ok"), session="dear")
    both = cli("savings", "replay", "--json").json
    assert 0 < both["bill_share"] < alone["bill_share"] < alone["share"]
    rates = prices_in(control.config).rates(*ROUTE, NOW)
    first, added = DEFAULT_PROMPT_TOKENS, estimate(LOG)
    stock = rates.cost(first + added + 1, 2 * first + added, 0, 0)
    assert alone["bill_share"] == pytest.approx(alone["net"]["money"] / stock, rel=0.01)
    assert f"{both['bill_share']:.1%} of the bill, and {both['share']:.1%} of" in cli("savings", "replay").out


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_the_view_opens_a_reduction_as_before_and_after(control, size):
    shape(control)
    async with open_panel(control.home, size) as panel:
        await panel.press("4")
        await panel.shows("noise", "pytest [b]all")
        await panel.press("enter", "enter")
        await panel.shows("The tool returned", "The model got", "test_case_0 PASSED")
        await panel.press("escape", "right_square_bracket", "right_square_bracket", "right_square_bracket")
        await panel.shows("No rules.")


async def test_the_empty_view_offers_a_replay(control):
    write_log(control, ("bash", {"command": "pytest"}, LOG))
    async with open_panel(control.home, (80, 24)) as panel:
        await panel.press("4")
        await panel.shows("Press H")
        await panel.press("H")
        await panel.shows("Your history would have saved", "noise")
        await panel.press("escape")
        await panel.shows("Press H")
