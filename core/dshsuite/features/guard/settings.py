"""The `guard` section of the settings."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from dshsuite.config.section import Section
from dshsuite.i18n import _

Action = Literal["deny", "review", "ask", "off"]
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1_000)]


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


class GuardSettings(Section):
    action: Action = "deny"
    """deny: the model is stopped, and a repeat is reviewed. review: a review at once. ask: you decide."""
    rules: dict[Annotated[str, BeforeValidator(_lowered)], Annotated[Action, BeforeValidator(_lowered)]] = (
        Field(default_factory=dict)
    )
    """Another action for a rule or a whole category, such as `publish: ask`."""
    allow_paths: tuple[Pattern, ...] = ()
    """Files and folders, from the project on, that may be deleted and written freely. `*` is a wildcard."""
    allow_commands: tuple[Pattern, ...] = ()
    """Simple commands that are always let through. `*` is a wildcard."""
    ask_timeout: float = Field(default=600, gt=0)
    """Seconds to wait for your answer. With none, the call is denied."""

    @field_validator("rules")
    @classmethod
    def _name_known_rules(cls, actions: dict[str, Action]) -> dict[str, Action]:
        from dshsuite.features.guard.rules import rulebook

        rules = [rule for rule in rulebook().values() if not rule.is_absolute]
        unknown = actions.keys() - {name for rule in rules for name in (rule.id, rule.category)}
        if unknown:
            raise ValueError(
                _(
                    "{name} is no rule or category that can be set; see dshsuite guard --rules",
                    name=min(unknown),
                )
            )
        return actions
