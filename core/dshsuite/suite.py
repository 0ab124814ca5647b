"""The list of features. Their parts are given by name, so reading the list imports none of them."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

from dshsuite.i18n import Phrase, phrase


class SectionEntry(NamedTuple):
    key: str
    """The section's key in `config.yaml`."""
    model: str
    """The name of its class in the feature's `settings.py`."""
    summary: str


class VerbEntry(NamedTuple):
    name: str
    """The word after `dshsuite` on the command line."""
    target: str
    """The name of its function, or of its cyclopts `App`, in the feature's `cli.py`."""
    summary: Phrase


class FeatureEntry(NamedTuple):
    folder: str
    engine: str | None = None
    """The name of its `Feature` class in `feature.py`. A feature that only reads logs has none."""
    sections: Sequence[SectionEntry] = ()
    verbs: Sequence[VerbEntry] = ()
    has_story: bool = False
    """Whether `story.py` has a `play` function for the demo."""
    early: bool = False
    """Whether hooks reach it before the other features."""

    def path(self, module: str, name: str) -> str:
        """The import path of `name` in one of the feature's modules."""
        return f"dshsuite.features.{self.folder}.{module}:{name}"

    def load(self, module: str, name: str) -> Any:
        """Import one of the feature's modules, and return `name` from it."""
        return resolve_name(self.path(module, name))


FEATURES = (
    FeatureEntry(
        "routing",
        engine="Routing",
        sections=[
            SectionEntry("tiers", "TierSettings", "Which model serves which work."),
            SectionEntry("subagents", "SubagentSettings", "Which tier or route subagents get."),
        ],
        verbs=[VerbEntry("tier", "tier", phrase("Set the routing mode of a session, or the default."))],
        has_story=True,
    ),
    FeatureEntry(
        "budgets",
        engine="Budgets",
        sections=[
            SectionEntry(
                "budgets", "BudgetSettings", "Limits on spending, and on sessions that repeat themselves."
            )
        ],
        early=True,
    ),
    FeatureEntry(
        "guard",
        engine="Guard",
        sections=[
            SectionEntry(
                "guard",
                "GuardSettings",
                "What happens when the cheap tier tries something that is hard to undo.",
            )
        ],
        verbs=[
            VerbEntry(
                "guard", "guard", phrase("Say whether the guard would stop a command, without running it.")
            )
        ],
        has_story=True,
    ),
    FeatureEntry(
        "checkpoints",
        engine="Checkpoints",
        sections=[
            SectionEntry(
                "checkpoints", "CheckpointSettings", "Saved files, by which changes can be taken back."
            )
        ],
        verbs=[
            VerbEntry("changes", "changes", phrase("Show what a session changed in its folder, as a diff.")),
            VerbEntry("restore", "restore", phrase("Take back a session's changes, after a preview.")),
        ],
        has_story=True,
    ),
    FeatureEntry(
        "graded",
        engine="Graded",
        sections=[
            SectionEntry(
                "graded", "GradedSettings", "Long tasks whose items are checked before they count as done."
            )
        ],
        verbs=[
            VerbEntry("graded", "app", phrase("Audit or export a graded run.")),
            VerbEntry("measure", "measure", phrase("Count the tool calls in a session log.")),
        ],
        has_story=True,
    ),
    FeatureEntry(
        "checks",
        engine="Checks",
        sections=[SectionEntry("checks", "CheckSettings", "The command that decides whether work is done.")],
        verbs=[
            VerbEntry(
                "checks", "app", phrase("Show a session's check, decide on its flags, or judge a change.")
            )
        ],
        has_story=True,
    ),
    FeatureEntry(
        "isolation",
        engine="Isolation",
        sections=[
            SectionEntry(
                "isolation", "IsolationSettings", "Sessions that work in their own copy of a project."
            )
        ],
        verbs=[
            VerbEntry("merge", "merge", phrase("Bring an isolated session's changes into its project.")),
            VerbEntry("discard", "discard", phrase("Delete an isolated session's copy.")),
            VerbEntry("copies", "copies", phrase("List the isolated copies, with their unmerged work.")),
        ],
    ),
    FeatureEntry(
        "reasoning",
        engine="Reasoning",
        sections=[
            SectionEntry("reasoning", "ReasoningSettings", "A working style chosen from the first message.")
        ],
        verbs=[VerbEntry("reasoning", "app", phrase("Try the reasoning-mode classifier."))],
        has_story=True,
    ),
    FeatureEntry(
        "savings",
        engine="Savings",
        sections=[
            SectionEntry(
                "savings", "SavingsSettings", "Shorter tool results, and carry-over between sessions."
            )
        ],
        verbs=[
            VerbEntry("savings", "app", phrase("Report what shorter tool results saved, net of overhead."))
        ],
        has_story=True,
    ),
    FeatureEntry(
        "plugins",
        engine="Plugins",
        sections=[SectionEntry("plugins", "PluginSettings", "Local plugins, loaded into a running DSH.")],
        verbs=[
            VerbEntry("plugins", "app", phrase("Load, reload and remove local plugins in a running DSH."))
        ],
        has_story=True,
    ),
    FeatureEntry(
        "steering",
        engine="Steering",
        has_story=True,
        early=True,
    ),
    FeatureEntry(
        "providers",
        engine="Providers",
        verbs=[VerbEntry("providers", "app", phrase("List, add and test DSH's model providers."))],
    ),
    FeatureEntry(
        "queue",
        engine="Queue",
        sections=[SectionEntry("queue", "QueueSettings", "Tasks that wait, and work that runs unattended.")],
        verbs=[VerbEntry("queue", "app", phrase("List the tasks that wait to start, or cancel one."))],
    ),
    FeatureEntry("inbox", engine="Inbox"),
    FeatureEntry(
        "alerts",
        engine="Alerts",
        sections=[SectionEntry("alerts", "AlertSettings", "When and how you are alerted.")],
        verbs=[VerbEntry("alerts", "app", phrase("Test the addresses that alerts are sent to."))],
    ),
    FeatureEntry("browser", engine="Browser"),
    FeatureEntry(
        "history",
        verbs=[VerbEntry("why", "why", phrase("Explain what the money went on, and what would save some."))],
    ),
    FeatureEntry(
        "search",
        verbs=[VerbEntry("search", "search", phrase("Find a text in all sessions, newest first."))],
    ),
    FeatureEntry("retention", engine="Retention"),
)
"""Settings are shown in this order. Hooks reach the features in it too, the `early` ones first."""


def features() -> list[type[Any]]:
    """Import each feature's engine class, and return them in the order in which hooks reach them."""
    in_order = sorted(FEATURES, key=lambda entry: not entry.early)
    return [entry.load("feature", entry.engine) for entry in in_order if entry.engine]
