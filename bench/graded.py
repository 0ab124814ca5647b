"""Graded runs: keys on a large plan, a check-in as the plan grows, and what the tools add to a request."""

import asyncio
import json
import time
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from msgspec.structs import replace
from textual.events import Key

from bench._figures import Figure, percentile, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.contracts.checks import CheckResult
from dshsuite.demo.script import call
from dshsuite.demo.web import WebDsh
from dshsuite.features.graded.run import TOOLS, PlanGroup, PlanItem, Run, Star
from dshsuite.features.graded.store import CheckRun, Runs
from dshsuite.features.graded.story import done, node, planning
from dshsuite_tui.app import SuiteApp
from dshsuite_tui.views.graded.plan import PlanTree

SPEC = "Carry the rows over, keep their order, and leave the old table as it was. " * 3
CRITERIA = ("row counts match", "refunds are kept", "a second run adds nothing")
KEYS = ("G", "pageup", "j", "g", "pagedown", "g", "j", "enter", "enter", "j", "k")
REPEATS = 12
CHECK_INS = 30


def store_run(control: HomeControl, groups: int) -> None:
    """A run that is four fifths done, with evidence and a check's output on every completed item."""
    runs = Runs(control.db)

    def item(group: int, number: int) -> PlanItem:
        title = f"Table {group}.{number}"
        open_item = PlanItem(title=title, spec=SPEC, accept=CRITERIA, check=f"pytest -k '{title}'")
        return replace(open_item, status="completed", evidence=CRITERIA) if number < 8 else open_item

    plan = tuple(
        PlanGroup(
            title=f"Part {group}", spec=SPEC, accept=CRITERIA, items=tuple(item(group, n) for n in range(10))
        )
        for group in range(groups)
    )
    run = Run(stage="develop", task="Migrate", star=Star(purpose=SPEC), groups=plan)
    number = runs.add("job", None, run, time.time())
    for each in run.items:
        if each.done:
            result = CheckResult(command=each.check, outcome="passed", exit_code=0, output="test ok\n" * 200)
            runs.add_check(number, CheckRun(time.time(), each.key, result))


async def time_panel(control: HomeControl) -> tuple[list[float], list[float]]:
    """Seconds from a key to its repaint, and for taking in a change to the run."""
    app, keys, changes = SuiteApp(control), [], []
    async with app.run_test(size=(120, 40)) as pilot:
        await pilot.press("3")
        await pilot.pause(0.5)
        screen, tree = app.screen, app.screen.query_one(PlanTree)
        for key in KEYS * REPEATS:
            await asyncio.sleep(0.03)
            before, pressed = (tree.current, len(tree.rows)), time.perf_counter()
            app.post_message(Key(key, key if len(key) == 1 else None))
            async with asyncio.timeout(10):
                while (tree.current, len(tree.rows)) == before:  # noqa: ASYNC110 - no event tells of it
                    await asyncio.sleep(0)
            await screen.wait_for_refresh()
            keys.append(time.perf_counter() - pressed)
        for _change in range(REPEATS):
            Runs(control.db).count_call(1, "Table 0.8")
            started = time.perf_counter()
            screen.reload()
            changes.append(time.perf_counter() - started)
            await asyncio.sleep(0.1)
    return keys, changes


def time_check_ins(dsh: WebDsh, groups: int) -> tuple[float, float]:
    """Seconds between requests: for a step that checks an item in, and for one that runs `glob`."""
    model, session = dsh.sandbox.model, dsh.create()
    size = 500 // groups if groups > 1 else CHECK_INS
    plan = [
        (
            node(f"Part {group}", SPEC, "it fits"),
            [node(f"T{group}.{n}", SPEC, "it works") for n in range(size)],
        )
        for group in range(groups)
    ]
    model.script(*planning(SPEC, plan), session=session)
    dsh.run(session, "/graded Migrate")
    steps = [
        done(each["title"], "seen", level="L1" if each is group else "L2")
        for group, items in plan
        for each in (*items, group)
    ][:CHECK_INS]
    asked = len(model.of(session))
    model.script(*(line for n, step in enumerate(steps) for line in (step, call("glob", pattern=f"{n}"))))
    dsh.run(session, "approve")
    gaps = [after.at - before.at for before, after in pairwise(model.of(session)[asked:])][: 2 * CHECK_INS]
    return median(gaps[::2]), median(gaps[1::2])


def run() -> Iterator[Figure]:
    timings = {}
    for groups in (2, 50, 100):
        with scratch_sandbox() as sandbox:
            store_run(control := HomeControl(sandbox.home), groups)
            timings[groups] = asyncio.run(time_panel(control))
    small = f"20 items: {percentile(timings[2][0], 0.95) * 1000:.0f} ms"
    for groups in (50, 100):
        keys, changes = timings[groups]
        size = f"{groups} groups, {groups * 10} items"
        yield Figure(f"key to repaint, {size}, p95", percentile(keys, 0.95) * 1000, "ms", small, at_most=50)
        yield Figure(f"taking in a change, {size}, median", median(changes) * 1000, "ms")
    with scratch_sandbox() as sandbox:
        sandbox.install()
        with WebDsh(sandbox) as dsh:
            for groups, size in ((1, CHECK_INS), (50, 500)):
                check_in, plain = time_check_ins(dsh, groups)
                baseline = f"a glob step of the same session: {plain * 1000:.0f} ms"
                yield Figure(f"check-in step, {size} items", check_in / plain, "×", baseline)
        tools = sandbox.model.requests[-1].tools
    added = sum(len(json.dumps(tools[name], separators=(",", ":"))) for name in TOOLS)
    yield Figure("schemas of the six tools, in graded sessions only", added, "chr")
