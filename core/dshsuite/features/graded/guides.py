"""The guides that tell the model its next step. Each is written from the run's state when it is sent."""

import re
from collections.abc import Callable, Iterator

from dshsuite.features.graded.run import WORKING, Node, PlanGroup, PlanItem, Run
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.texts import GUIDES, check_in_call, numbered, quoted, tree
from dshsuite.text import one_line

REMINDER_LENGTH = 46
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def guide_key(name: str, occasion: int = 0) -> str:
    """Return the key under which a guide is sent once. A new `occasion`, such as a reopening, resends it."""
    return f"{name}#{occasion}" if occasion else name


def review_key(run: Run) -> str:
    return guide_key("review-pending", run.rejections)


def kickoff_key(run: Run) -> str:
    return guide_key("approved-kickoff", run.rejections)


class Guides:
    def __init__(self, run: Run, settings: GradedSettings) -> None:
        self._run = run
        self._settings = settings
        guess = "zh" if _CHINESE.search(run.task or "") else "en"
        self.say = GUIDES[guess if settings.language == "auto" else settings.language].fill

    def due(self) -> Iterator[tuple[str, Callable[[], str]]]:
        """Yield the guides that the model should have by now, oldest first, as a key and a text function."""
        run = self._run
        if run.mode_choices and run.stage not in ("off", "brainstorm", "finished"):
            yield guide_key("mode", run.mode_choices), self._mode_changed
        if run.stage == "l1-edit":
            yield "l1-guidance", lambda: self.say("groups", rules=self.say("rules"))
        if run.stage in WORKING:
            yield kickoff_key(run), self._kickoff
        step = self._step()
        if step:
            yield step

    def recap(self) -> str:
        """Repeat what a compaction may have dropped: task, North Star, rules, and a plan not yet approved."""
        run = self._run
        recap = self.say("recap", stage=run.stage, task=run.task, star=self._star(), rules=self.say("rules"))
        return recap if run.stage in WORKING or not run.groups else f"{recap}\n{tree(run, whole=True)}"

    def nudge(self) -> str:
        run = self._run
        return self.say("nudge", done=run.items_done, total=len(run.items), call=check_in_call(run))

    def final_criteria(self) -> list[str]:
        last = self.say("final-reproduce" if self._run.mode == "research" else "final-use")
        return self.say("final-criteria", last=last).splitlines()

    def mode_rules(self, node: Node) -> str:
        return self.say(f"mode-{getattr(node, 'mode', '') or self._run.mode}")

    def _step(self) -> tuple[str, Callable[[], str]] | None:
        run, node = self._run, self._run.current
        if run.stage == "develop" and isinstance(node, PlanItem):
            key = f"focus:{run.group_of(node).title}:{node.title}"
            return guide_key(key, run.setbacks), lambda: self._focus(node)
        if run.stage == "develop" and isinstance(node, PlanGroup):
            return guide_key(f"check:{node.title}", run.setbacks), lambda: self._work("close-out", node)
        limit = self._settings.concept_limit
        steps: dict[str, tuple[str, Callable[[], str]] | None] = {
            "brainstorm": ("brainstorm-guidance", self._brainstorm),
            "l1-edit": (guide_key("reject-ack", run.rejections), self._sent_back) if run.rejections else None,
            "l2-edit": (guide_key("l2-guidance", run.rejections), lambda: self.say("items", limit=limit)),
            "review": (review_key(run), lambda: self.say("review")),
            "final": (guide_key("final", run.setbacks), self._final),
            "finished": (guide_key("finished", run.setbacks), lambda: self.say("finished")),
        }
        return steps.get(run.stage)

    def _brainstorm(self) -> str:
        run = self._run
        mode = self.say("known-mode" if run.mode_choices else "ask-mode", mode=run.mode)
        return self.say("brainstorm", task=run.task, mode=mode)

    def _mode_changed(self) -> str:
        return self.say("mode-changed", rules=self.say(f"mode-{self._run.mode}"))

    def _sent_back(self) -> str:
        feedback = self._run.feedback or self.say("no-feedback")
        return self.say("sent-back", feedback=feedback, plan=tree(self._run, whole=True))

    def _kickoff(self) -> str:
        return self.say("kickoff", mode=self._run.mode, star=self._star())

    def _star(self) -> str:
        star = self._run.star
        names = ("requirements", "non_goals", "assumptions")
        lists = {name: "; ".join(getattr(star, name)) or "-" for name in names}
        return self.say("star", purpose=star.purpose or "-", **lists)

    def _focus(self, item: PlanItem) -> str:
        run, items = self._run, self._run.items
        group = run.group_of(item)
        opens_later_group = item is group.items[0] and group is not run.groups[0]
        return self._work(
            "focus",
            item,
            number=items.index(item) + 1,
            total=len(items),
            group=quoted(group.title),
            do=item.do,
            purpose=run.star.purpose if opens_later_group else one_line(run.star.purpose, REMINDER_LENGTH),
        )

    def _work(self, key: str, node: PlanGroup | PlanItem, **values: object) -> str:
        return self.say(
            key,
            title=quoted(node.title),
            spec=node.spec,
            verify=node.verify,
            criteria=numbered(node.accept),
            cards="\n".join(self._instructions(node)),
            call=check_in_call(self._run),
            **values,
        )

    def _instructions(self, node: PlanGroup | PlanItem) -> Iterator[str]:
        settings = self._settings
        if node.remarks:
            yield self.say("sent-back-because", remarks=numbered(node.remarks))
        yield self.mode_rules(node)
        if isinstance(node, PlanItem) and node.do in ("subagent", "workflow"):
            yield self.say(f"do-{node.do}")
        own = "own-redteam" if (node.verify, settings.redteam) == ("redteam", "self") else node.verify
        for way in dict.fromkeys((own, settings.verify_mode if isinstance(node, PlanItem) else "auto")):
            if way not in ("self", "auto"):
                yield self.say(f"verify-{way}")
        if node.check:
            yield self.say("check", command=node.check)
        siblings = self._run.group_of(node).items
        if isinstance(node, PlanItem) and all(each.done or each is node for each in siblings):
            yield self.say("last-of-group")

    def _final(self) -> str:
        run, criteria = self._run, numbered(self.final_criteria())
        return self.say("final", purpose=run.star.purpose, criteria=criteria, call=check_in_call(run))
