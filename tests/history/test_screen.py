"""The way from Usage down to an item, and the keys that follow advice."""

import time

from dshsuite.features.savings.ledger import Ledger, LedgerEntry
from tests.history.support import Talk, lines
from tests.support import FLASH, open_panel, write_settings
from tests.usage.support import DEEPSEEK


async def test_from_a_day_to_an_item_and_back_and_advice_that_is_applied(sandbox, control):
    sandbox.install()
    write_settings(sandbox.home, "savings: {level: 'off'}")
    now = time.time()
    talk = (
        Talk(sandbox.home, at=now)
        .ask("Fix the [b]cart")
        .reads("small.py", "pass")
        .answer()
        .end()
        .ask("Again")
    )
    for _again in range(4):
        talk.reads("big[/x].py", lines(2_000))
    talk.answer().end()
    Talk(sandbox.home, "s2", provider="lab", model="m/1", at=now).ask("Elsewhere").answer().end()
    entry = {"at": now, "session": "s1", "provider": DEEPSEEK, "model": FLASH}
    Ledger(control.db).book(LedgerEntry(**entry, technique="repeat", before=9_000_000))
    Ledger(control.db).book(LedgerEntry(**entry, technique="notes", after=1_000_000))

    async with open_panel(sandbox.home, size=(80, 24)) as panel:
        await panel.press("4")
        await panel.shows("less than stock DSH's")
        story = [line for line in panel.text.splitlines() if "stock DSH" in line or "our overhead" in line]
        await panel.press("5")
        await panel.shows("cache hits", *story)
        await panel.until(lambda: panel.app.screen.table.rows)
        await panel.press("enter")
        await panel.shows("Fix the [b]cart", "Elsewhere", "advice")
        await panel.press("enter")
        await panel.shows("Request by request", "2  Again")
        await panel.press("j", "enter")
        await panel.shows("turns › turn 2", "read big[/x].py")
        assert "small.py" not in panel.text
        await panel.press("enter")
        await panel.until(lambda: type(panel.app.screen).__name__ == "ConversationScreen")
        await panel.press("escape")
        await panel.shows("turns › turn 2")
        await panel.press("escape")
        await panel.shows("▶ 2  Again")

        await panel.press("escape", "escape", "w")
        await panel.shows("Turn savings on")
        table = panel.app.screen.table
        table.point_at(next(line.key for line in table.rows if "savings" in line.name))
        await panel.press("enter")
        await panel.shows("Set savings.level to safe")
        await panel.press("right", "enter")
        await panel.until(lambda: control.config.get("savings.level") == "safe")
        await panel.shows("is fetched again", "Give lab/m/1 a price")
        await panel.press("G")
        await panel.shows("asks for its prices")
        await panel.press("enter", "1", "enter")
        await panel.tells("Give the prices of input")
        await panel.press("enter", *"3 1 2", "enter")
        await panel.until(lambda: "Give lab/m/1 a price" not in panel.text and not panel.app.screen.is_modal)
        (price,) = control.config.settings().prices.models
        assert (price.model, price.input, price.cache_read, price.output) == ("m/1", 3, 1, 2)
