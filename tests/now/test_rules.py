"""What counts as a question, as unread and as a day, and how the pane fills its room."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.client.gauges import Gauge
from dshsuite.client.periods import parse_day, parse_period
from dshsuite.client.progress import Progress
from dshsuite.contracts.prose import asks_user
from dshsuite.errors import UsageError
from dshsuite.features.inbox.api import unread_of
from dshsuite.logs.latest import LatestTurn, RunningCall
from dshsuite_tui.views.now.lines import working_lines


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("Shall I go on?", True),
        ("**Which one?**\r\n\r\n- a\r\n- b\r\n\r\n", True),
        ("要继续吗？", True),
        ("Please confirm the folder.", True),
        ("Why did it fail? A typo.\n\nIt is mended.", False),
        ("Use `a ? b : c`, or see https://example.com/?q=1.", False),
        ("Done.\n\n```\nok?\n```", False),
        ("", False),
    ],
)
def test_a_reply_asks_only_in_its_last_words(reply, asks):
    assert asks_user(reply) is asks


def test_an_open_turn_is_news_only_after_a_crash():
    assert [unread_of("open", state) for state in ("working", "idle", "crashed")] == [None, None, "news"]


def test_a_gauge_is_full_only_at_its_limit():
    gauges = [Gauge(None, spent, 10) for spent in (0, 9.99, 10)]
    assert [f"{gauge.bar} {gauge.percent}" for gauge in gauges] == ["░░░░ 0%", "███░ 99%", "████ 100%"]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Yesterday", 8),
        ("今天", 9),
        ("mon", 7),
        ("wednesday", 9),
        ("3d", 6),
        ("1 week ago", 2),
        ("2026/12/1", 1),
    ],
)
def test_a_day_may_be_a_word(text, day):
    assert parse_day(text, date(2026, 12, 9)) == date(2026, 12, day)


def test_a_period_takes_such_days():
    period = parse_period("2026-12-01..3 days ago")
    assert date(2026, 12, 1) in (period.since, period.until)
    with pytest.raises(UsageError, match="soon is not a day"):
        parse_period("soon")


@given(st.text("a 分\n\r\t\x1b[m]"), st.integers(8, 40), st.integers(1, 8), st.booleans())
def test_any_output_fits_the_pane_and_stays_text(text, width, height, is_running):
    calls = (RunningCall("bash", text, 0, text),) if is_running else ()
    shown = working_lines(Progress("writing", 0, 0, text, calls), LatestTurn(), 5, width, height)
    assert 1 <= len(shown) <= height
    assert all(line.cell_length <= width and line.plain.isprintable() for line in shown)
