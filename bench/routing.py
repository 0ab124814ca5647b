"""Recovery from a failing model, what routing adds to a request, and the cost of a decision."""

import json
import time
from collections.abc import Iterator
from statistics import median

from bench._figures import Figure, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.demo.script import NO_CREDIT, CutOff, ErrorInStream, Fail, KeepAlive, ModelRequest, Reply, Say
from dshsuite.demo.web import WebDsh
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import Cooldown, targets_of
from dshsuite.features.routing.settings import MAX_CHAIN, TierSettings

FLASH = "deepseek-flash"
STALL_SECONDS = 1
OUTAGES: dict[str, Reply] = {
    **{str(status): Fail(status) for status in (401, 402, 429, 503)},
    "an error inside the stream": ErrorInStream(),
    "a reply that ends in an error": Say("Half", stop_reason="error"),
    "a stream that closes early": CutOff(),
    "400, no credit": NO_CREDIT,
    "400, no such model": Fail(400, "r1 is not a valid model ID"),
    "keep-alives alone, past the stall time": KeepAlive(),
}
ROUNDS = 3
DECISIONS = 20_000


def run() -> Iterator[Figure]:
    bare, stock_seconds = _stock()
    with scratch_sandbox() as sandbox:
        sandbox.install()
        sandbox.add_backup_provider()
        with WebDsh(sandbox) as dsh:
            dsh.run(dsh.create(), "Hello")
            added = _size(sandbox.model.requests[-1]) - _size(bare)
            yield Figure("characters added to a request", added, "", f"bare DSH: {_size(bare)}", at_most=3000)
            chain = {"model": FLASH, "fallback": [{"provider": "backup", "model": "b1"}]}
            HomeControl(sandbox.home).config.set("tiers", {"cheap": chain, "stall_timeout": STALL_SECONDS})
            for name, outage in OUTAGES.items():
                seconds = median(_recovery(dsh, outage) for _ in range(ROUNDS))
                stock = f"bare DSH fails the turn after {stock_seconds:.1f} s" if name == "503" else ""
                yield Figure(
                    f"{name}: first failure to the fallback's request", seconds, "s", stock, at_most=2
                )
    yield Figure("one decision, default settings", _decision(0), "µs")
    yield Figure(f"one decision, {MAX_CHAIN} routes resting", _decision(MAX_CHAIN), "µs")


def _stock() -> tuple[ModelRequest, float]:
    with scratch_sandbox() as sandbox, WebDsh(sandbox) as dsh:
        sandbox.model.outages[FLASH] = Fail(503)
        dsh.run(dsh.create(), "Hello")
        first, *_retries, last = sandbox.model.requests
        return first, last.at - first.at


def _size(request: ModelRequest) -> int:
    return len(request.system) + len(
        json.dumps(request.body["tools"], separators=(",", ":"), ensure_ascii=False)
    )


def _recovery(dsh: WebDsh, outage: Reply) -> float:
    model, session = dsh.sandbox.model, dsh.create()
    model.reset()
    model.outages[FLASH] = outage
    dsh.run(session, "Hello")
    dsh.command(session, "/tier auto")  # Ends the cooldown, for the next round.
    first, last = model.requests[0], model.requests[-1]
    assert (first.model, last.model) == (FLASH, "b1")
    return last.at - first.at - (STALL_SECONDS if isinstance(outage, KeepAlive) else 0)


def _decision(fallbacks: int) -> float:
    own = Route("deepseek-official", FLASH)
    chain = [Route("backup", f"b{number}") for number in range(fallbacks)]
    entries = [{"provider": route.provider, "model": route.model} for route in chain]
    facts = Facts(
        TierSettings.model_validate({"cheap": {"model": FLASH, "fallback": entries}}),
        Situation(Origin(own, "default")),
        {route.target: ModelInfo(*route.target) for route in (own, *chain)},
        cooling={targets_of(route)[1]: Cooldown("503", 1) for route in (own, *chain)[:-1]},
    )
    started = time.process_time()
    for _ in range(DECISIONS):
        decide(facts)
    return (time.process_time() - started) / DECISIONS * 1e6
