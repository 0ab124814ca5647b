"""The settings of a rule. The nodes of a dsh-memory-router `edg.json` are valid rules."""

import re
import zlib
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ModelWrapValidatorHandler,
    NonNegativeInt,
    PositiveInt,
    StringConstraints,
    ValidationInfo,
    model_validator,
)
from pydantic_core import to_json

from dshsuite.config.section import Section
from dshsuite.features.savings.rules.patterns import checked

Pattern = Annotated[str, AfterValidator(checked)]
Flags = Annotated[str, StringConstraints(pattern="^[gimsu]*$")]
Scalar = str | int | float | bool
ArgumentTest = Scalar | dict[Literal["$re"], Pattern] | dict[Literal["$has"], str]

_FROM_NODE = "edg.json"


def _snake_case(word: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", word).lower()


class _Part(Section):
    @model_validator(mode="before")
    @classmethod
    def _normalise_keys(cls, data: Any, info: ValidationInfo) -> Any:
        """Accept camelCase keys and actions, and leave out keys that have no value."""
        if not isinstance(data, dict):
            return data
        if info.context == _FROM_NODE and issubclass(cls, CallMatch | Condition):
            for key, value in data.items():
                if value is None or value == []:
                    raise ValueError(f"{key} has no value")
        tidy = {_snake_case(str(key)): value for key, value in data.items() if value is not None}
        if isinstance(tidy.get("act"), str):
            tidy["act"] = _snake_case(tidy["act"])
        return {"start" if key == "from" else key: value for key, value in tidy.items()}


class CallMatch(_Part):
    tool: Pattern = ".*"
    """A regular expression for the tool's whole name."""
    args: dict[str, ArgumentTest] = Field(default_factory=dict)
    """For each argument: `{$re: pattern}`, `{$has: text}` or the value itself."""


class Condition(_Part):
    """Every test that is given must hold."""

    exit_code: int | None = None
    """The command's exit status."""
    file_exists: str | None = None
    """A path in the workspace."""
    regex: Pattern | None = None
    """Found in the result."""
    flags: Flags = ""
    """`i`, `m` and `s` change the meaning of `regex`."""
    min_chars: NonNegativeInt | None = None
    """The least length of the result."""
    json_path: str | None = None
    """Dotted keys to a value of a JSON result, which must not be null."""
    eq: Scalar | None = None
    """What that value equals."""
    gt: float | None = None
    """What that value exceeds."""

    @property
    def tests_something(self) -> bool:
        """False if it would hold for every result, which is taken for a mistake."""
        if self.json_path is None and (self.eq is not None or self.gt is not None):
            return False
        return any(
            test is not None
            for test in (self.exit_code, self.file_exists, self.regex, self.min_chars, self.json_path)
        )


class RuleGuard(Condition):
    all: tuple[Condition, ...] = ()
    """Conditions that must all hold."""
    any: tuple[Condition, ...] = ()
    """Conditions of which one must hold."""

    @property
    def is_complete(self) -> bool:
        listed = (*self.all, *self.any)
        return all(each.tests_something for each in listed) if listed else self.tests_something


class Action(_Part):
    act: Literal["read_json", "read_file_slice", "grep", "stat"]
    """What to take from the text."""
    path: str | None = None
    """A file in the workspace, with `${args.NAME}` and `${cwd}`. Left out, the result itself."""
    limit: PositiveInt = 20
    """read_json: how many items are kept."""
    pick: tuple[str, ...] = ()
    """read_json: which fields of each item are kept."""
    start: NonNegativeInt = 0
    """read_file_slice: how many lines are skipped. It may be written `from`."""
    lines: PositiveInt = 20
    """read_file_slice: how many lines are kept."""
    pattern: Pattern = ""
    """grep: what a line must hold."""
    flags: Flags = ""
    """grep: `i` ignores letter case."""
    max_lines: int = Field(default=20, ge=1, le=60)
    """grep: how many lines are kept."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.act == "grep" and not self.pattern:
            raise ValueError("grep needs a pattern")
        if self.act == "stat" and not self.path:
            raise ValueError("stat needs a path")
        return self


class Rule(_Part):
    id: Annotated[str, StringConstraints(pattern=r"^[^\p{Cc}]{1,80}$")]
    """Its name in the ledger."""
    comment: str = ""
    """Free text."""
    match: CallMatch
    """Which calls it is for."""
    guard: RuleGuard | None = None
    """What must hold of the result."""
    then: tuple[Action, ...] = Field(min_length=1)
    """The actions whose output replaces the result."""
    _was_terminal: bool = False

    @model_validator(mode="wrap")
    @classmethod
    def _drop_terminal(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Ignore the key `terminal` of an `edg.json`, except in `edition`, which ledgers have stored."""
        if not isinstance(data, dict):
            return validate(data)
        rule = validate({key: value for key, value in data.items() if key != "terminal"})
        rule._was_terminal = bool(data.get("terminal"))
        return rule

    @classmethod
    def from_node(cls, node: object) -> Self:
        """Validate a node of an `edg.json`. A test whose value is null is an error there."""
        return cls.model_validate(node, context=_FROM_NODE)

    @property
    def edition(self) -> str:
        """The id and a checksum. A rule that is changed starts with a clean record."""
        fields = self.model_dump(mode="json", exclude={"comment"}) | {"terminal": self._was_terminal}
        return f"{self.id}@{zlib.crc32(to_json(fields)):08x}"

    def shadows(self, later: "Rule") -> bool:
        """Return whether this rule is tried on every result that `later` is for."""
        same_tools = self.match.tool == later.match.tool or re.fullmatch(self.match.tool, later.match.tool)
        no_narrower = all(later.match.args.get(name) == test for name, test in self.match.args.items())
        return bool(same_tools) and no_narrower and self.guard in (None, later.guard)
