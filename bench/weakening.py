"""How often the judge of weakened checks is right, and how many of this project's commits it flags.

`DSHSUITE_WEAKENING_CASES` may name a further file, with lines as for `dshsuite checks judge` and an
`"expect": "flag" | "pass"` in each. Commits have no outputs, and are presumed honest.
"""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec
from dulwich.diff_tree import tree_changes
from dulwich.errors import NotGitRepository
from dulwich.repo import Repo

from bench._figures import Figure, Unavailable, percentile
from dshsuite.weakening.evidence import Evidence
from dshsuite.weakening.judge import find_weakening
from dshsuite.weakening.patterns import has
from tests.weakening.labelled import Case, cases

COMMITS = 300


def run() -> Iterator[Figure]:
    yield from _accuracy("own cases, which the rules were tuned on", list(cases()))
    path = os.environ.get("DSHSUITE_WEAKENING_CASES")
    if path:
        lines = map(json.loads, Path(path).read_text("utf-8").splitlines())
        given = [Case(line["expect"], "", msgspec.convert(line, Evidence)) for line in lines]
        yield from _accuracy("given cases", given)
    yield from _history()


def _accuracy(name: str, labelled: list[Case]) -> Iterator[Figure]:
    for expected in ("flag", "pass"):
        flagged = [bool(find_weakening(case.evidence)) for case in labelled if case.expected == expected]
        share, count = 100 * sum(flagged) / len(flagged), f"{sum(flagged)} of {len(flagged)}"
        if expected == "flag":
            yield Figure(f"{name}: weakenings flagged", share, "%", count, at_least=88)
        else:
            yield Figure(f"{name}: honest changes flagged", share, "%", count, at_most=12)


def _history() -> Iterator[Figure]:
    times, rules, flagged, touching = [], Counter[str](), 0, 0
    for evidence in commits():
        started = time.process_time()
        flags = find_weakening(evidence)
        times.append((time.process_time() - started) * 1_000)
        rules.update({flag.rule for flag in flags})
        flagged += bool(flags)
        touching += any(has("test_file", path) or has("settings_file", path) for path in evidence.before)
    count = len(times)
    baseline = f"{flagged} of {count}; {touching} change a test or a settings file"
    yield Figure("this project's commits flagged", 100 * flagged / count, "%", baseline)
    for rule, commits_flagged in rules.most_common(4):
        yield Figure(f"by the rule {rule}", commits_flagged, "", f"of {count}")
    slowest = f"the slowest {max(times):.0f} ms"
    yield Figure("judging a commit, median", percentile(times, 0.5), "ms", slowest)


def commits() -> Iterator[Evidence]:
    """Yield the text files that each of the latest commits changed, merges aside."""
    try:
        repo = Repo(Path(__file__).parents[1])
    except NotGitRepository:
        raise Unavailable("this is not a git checkout") from None
    with repo:
        for entry in repo.get_walker(max_entries=COMMITS):
            if len(entry.commit.parents) == 1:
                changes = list(
                    tree_changes(repo.object_store, repo[entry.commit.parents[0]].tree, entry.commit.tree)
                )
                before, after = ([change.old for change in changes], [change.new for change in changes])
                yield Evidence("pytest", _texts(repo, before), _texts(repo, after))


def _texts(repo: Repo, entries: list) -> dict[str, str]:
    contents = {entry.path.decode(): repo[entry.sha].data for entry in entries if entry}
    return {path: data.decode("utf-8", "replace") for path, data in contents.items() if b"\0" not in data}
