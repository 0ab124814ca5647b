"""The demo's routing sessions: one that carries on with a fallback, and one that asks for advice."""

from itertools import chain, cycle

from dshsuite.config.scope import Scope
from dshsuite.demo.script import Fail, Line, Say, call
from dshsuite.demo.stage import Stage

PREVIEW = "deepseek-flash-preview"
"""Only this story uses this model, as a route that fails rests for every session."""

CACHE = '''\
_prices = {}


def price(catalog, sku):
    """The price of `sku`, fetched once."""
    if sku not in _prices:
        _prices[sku] = catalog.fetch(sku)
    return _prices[sku]
'''
FILES = {"cache.py": CACHE, "README.md": "# storefront\n\nPrices change every night.\n"}


def play(stage: Stage) -> None:
    _outage(stage)
    _advice(stage)


def _outage(stage: Stage) -> None:
    session = stage.open_endless("Audit the price lookups", "storefront", FILES)
    cheap = {"model": PREVIEW, "fallback": [{"provider": "backup", "model": "b1"}]}
    stage.control.config.set("tiers.cheap", cheap, Scope(session=session))
    prompt = "Find every place where a stale price can be served."
    searches = cycle(call("grep", pattern=word) for word in ("_prices", "fetch", "sku", "night"))
    overloaded = Fail(503, "The model is overloaded")
    opening: list[Line] = [call("read", file_path="cache.py"), overloaded, overloaded]
    # The backup provider names no session in its requests, so they are known by the prompt.
    stage.model.follow(stage.paced(chain(opening, searches), pace=4), lambda asked: prompt in asked.user_text)
    stage.dsh.prompt(session, prompt)


def _advice(stage: Stage) -> None:
    session = stage.open("Expire cached prices", "storefront", FILES)
    question, errand = "Expire prices by age, or clear them nightly?", "List the callers of price()."
    stage.model.script(
        Say("Recommendation: expire by age, as a missed nightly job fails silently."), when=question
    )
    stage.model.script(call("grep", pattern=r"price\("), Say("There are no callers here."), when=errand)
    stage.model.script(Say("Verdict: NEEDS-CHANGES\nNothing reads MAX_AGE yet."), when="Focus: cache expiry")
    cache = "_prices = {}"
    lines = [
        call("read", file_path="cache.py"),
        call("tier_advisor", question=question),
        call("tier_worker", task=errand, tier="cheap"),
        call("edit", file_path="cache.py", old_string=cache, new_string=f"MAX_AGE = 3600\n{cache}"),
        call("tier_review", focus="cache expiry"),
        call("tier_escalate_effort"),
        Say("The review is right: price() must check MAX_AGE. Shall I go on?"),
    ]
    stage.act(session, "Cached prices never expire. Fix that.", lines, pace=1)
