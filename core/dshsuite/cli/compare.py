"""The `compare` and `comparisons` commands."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    control_of,
    positive,
    print_json,
    print_table,
    say,
    warn,
)
from dshsuite.cli.review import YesOption, is_confirmed
from dshsuite.client import HomeControl
from dshsuite.client.comparing import wording
from dshsuite.client.comparing.figures import best_run, results_of
from dshsuite.client.comparing.planning import DEFAULT_RUNS, ComparisonOrder, plan_comparison
from dshsuite.client.comparing.records import Comparison, TrialRun, all_comparisons, find_comparison, save
from dshsuite.client.comparing.running import ComparisonRunner, ask_to_stop, delete_comparison
from dshsuite.contracts.session import short_id
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost
from dshsuite.text import one_line


def compare(
    task: Annotated[str, Parameter(allow_leading_hyphen=True, help=_("What to do, in quotes."))],
    /,
    *,
    check: Annotated[str, Parameter(metavar="CMD", help=_("A run has solved the task if this passes."))],
    variants: Annotated[
        list[str],
        Parameter(
            name="--with",
            negative=(),
            json_list=False,
            metavar="KEY=VALUE,…",
            help=_("One variant's settings, or default. Give it twice or more."),
        ),
    ],
    budget: Annotated[float, Parameter(metavar="N", help=_("The most that all runs may cost together."))],
    runs: Annotated[
        int, Parameter(metavar="N", help=_("How often each variant runs."), validator=positive)
    ] = DEFAULT_RUNS,
    parallel: Annotated[
        int, Parameter(metavar="N", help=_("How many runs work at once."), validator=positive)
    ] = 1,
    cwd: Annotated[
        Path | None, Parameter(metavar="DIR", help=_("The folder to work in. Defaults to the current one."))
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    control = control_of(home)
    order = ComparisonOrder(task, str(cwd or Path.cwd()), check, variants, budget, runs, parallel)
    comparison = plan_comparison(control, order)
    control.home.prepare()
    save(control.home, comparison)
    return _run(control, comparison, json=json)


def comparisons(
    action: Annotated[
        Literal["list", "show", "resume", "stop", "discard"],
        Parameter(help=_("resume makes the runs that are left. discard deletes it, with its runs' copies.")),
    ] = "list",
    id: Annotated[str | None, Parameter(help=_("The start of its id. Defaults to the newest."))] = None,
    /,
    *,
    yes: YesOption = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    control = control_of(home)
    if action == "list":
        _list(all_comparisons(control.home), json=json)
        return 0
    comparison = find_comparison(control.home, id)
    if action == "resume":
        return _run(control, comparison, json=json)
    if action == "show":
        _report(comparison, json=json)
    elif action == "stop":
        ask_to_stop(control, comparison)
    else:
        control.require_writable()
        warn(
            _(
                "This deletes the copies of all its runs, merged or not: {task}",
                task=one_line(comparison.task),
            )
        )
        if not (yes or is_confirmed()):
            raise Refusal(_("Nothing was discarded. Confirm it, or add --yes."))
        delete_comparison(control, comparison)
    return 0


def _run(control: HomeControl, comparison: Comparison, *, json: bool) -> int:
    def tell(run: TrialRun) -> None:
        cost = format_cost(run.cost, run.unpriced, comparison.currency)
        warn(f"{short_id(run.session)}  {one_line(run.variant)}: {wording.run_label(run)}, {cost}")

    runner = ComparisonRunner(control, comparison.id, tell)
    warn(_("Comparison {id}: {progress}", id=comparison.id, progress=wording.progress(comparison)))
    finished = runner.run()
    _report(finished, json=json)
    results = results_of(finished)
    has_only_errors = all(run.outcome == "error" for result in results for run in result.runs)
    return int(has_only_errors or not all(result.runs for result in results))


def _report(comparison: Comparison, *, json: bool) -> None:
    results, best = results_of(comparison), best_run(comparison)
    remarks = [*wording.verdict(comparison), *filter(None, [comparison.problem])]
    if json:
        print_json(_as_json(comparison))
        warn("\n".join(remarks))
        return
    print_table(wording.headings(), (wording.result_cells(each, comparison.currency) for each in results))
    say("\n".join(["", wording.progress(comparison), *remarks]))
    if best:
        command = f"dshsuite merge {short_id(best.session)}"
        say(_("To review and merge the best run: {command}", command=command))
    say(_("To delete all its copies: {command}", command=f"dshsuite comparisons discard {comparison.id}"))


def _as_json(comparison: Comparison) -> list[dict[str, object]]:
    best, verdict = best_run(comparison), " ".join(wording.verdict(comparison))
    return [
        {
            "variant": result.variant,
            "runs": len(result.runs),
            "solved": len(result.solved),
            "flagged": result.flagged,
            "cost": result.spent,
            "seconds": round(sum(run.seconds for run in result.runs), 3),
            "requests": sum(run.requests for run in result.runs),
            "per_run": result.spreads,
            "sessions": result.runs,
            "best": best.session if best and best.variant == result.variant else None,
            "verdict": verdict,
            "comparison": comparison.id,
        }
        for result in results_of(comparison)
    ]


def _list(found: list[Comparison], *, json: bool) -> None:
    if json:
        print_json(
            [
                {"id": each.id, "task": each.task, "cwd": each.project, "variants": _as_json(each)}
                for each in found
            ]
        )
    elif found:
        rows = ((each.id, wording.progress(each), one_line(each.task, 60)) for each in found)
        print_table((_("id"), _("progress"), _("task")), rows)
    else:
        warn(_("No comparisons. See dshsuite compare --help."))
