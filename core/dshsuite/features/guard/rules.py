"""The rules of `data/rules.yaml`, and whether one matches an act."""

import re
from functools import cache, lru_cache

from dshsuite.features.guard.acts import FILE_ACTS, Act
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.programs import WordSet, YamlStruct, load_data, starts_with

MAX_VERB = 100

_DRY_RUN_FLAGS = ("--help", "--dry-run", "--dryrun", "-whatif", "-help", "--pretend")


class RuleCondition(YamlStruct, frozen=True):
    """Every condition that is given must hold. Patterns ignore letter case."""

    run: str = ""
    """Patterns for the program and its subcommands, with blanks between."""
    flag: WordSet = WordSet()
    """One of these is given."""
    also: WordSet = WordSet()
    """And one of these."""
    unless: WordSet = WordSet()
    operand: str = ""
    """A pattern that one of the remaining operands, or the value of a flag in `flag`, matches whole."""
    path: str = ""
    """A pattern found in one of the operands, taken as a path."""
    act: WordSet = WordSet()
    """For an act other than running a program: its kinds."""
    subject: str = ""
    """A pattern found in the act's path, code or statement."""
    but: str = ""
    """A pattern that is not found there."""
    command: str = ""
    """A pattern found in the simple command that the act comes from."""
    command_but: str = ""
    spares_temporary: bool = False
    """It does not hold where the files among the operands are temporary."""


class GuardRule(YamlStruct, frozen=True):
    id: str
    does: str
    instead: str
    match: tuple[RuleCondition, ...] = ()
    off_by_default: bool = False
    needs_loss: bool = False
    """It does not stop an act that is known to destroy nothing."""

    @property
    def category(self) -> str:
        return self.id.partition("/")[0]

    @property
    def is_absolute(self) -> bool:
        """It holds on every tier, whatever the settings."""
        return self.category == "suite"


@cache
def rulebook() -> dict[str, GuardRule]:
    return {rule.id: rule for rule in load_data("rules.yaml", list[GuardRule])}


def rules_matching(act: Act, place: Place) -> list[GuardRule]:
    """The rules whose conditions match, and the rule for the act's loss unless one of those covers it."""
    rules = _matching_conditions(act, place)
    loss = act.loss
    if loss and loss.rule and (loss.files or loss.has_commits) and not any(rule.needs_loss for rule in rules):
        rules.append(rulebook()[loss.rule])
    return rules


def _matching_conditions(act: Act, place: Place) -> list[GuardRule]:
    if act.options is None:
        is_file = act.kind in FILE_ACTS
        subject = place.shorten(act.subject) if is_file else act.subject
        rules = [rule for rule, match in _for_kind(act.kind) if _matches_text(match, subject, act.command)]
        return [] if rules and is_file and place.is_temporary(act.subject) else rules
    options = act.options
    candidates = _for_command(act.subject, options.operands[0][:MAX_VERB] if options.operands else "")
    if not candidates or any(flag in options.flags for flag in _DRY_RUN_FLAGS):
        return []
    if not options.operands and not options.rest and options.flags.keys() & {"--version", "-V"}:
        return []
    return [rule for rule, match in candidates if _matches_call(match, options, act, place)]


@lru_cache(maxsize=2048)
def _for_command(name: str, verb: str) -> list[tuple[GuardRule, RuleCondition]]:
    """The conditions that fit a program and its first operand."""
    return [
        (rule, match) for rule, match in _for_program(name) if starts_with([verb], match.run.split()[1:2])
    ]


@lru_cache(maxsize=512)
def _for_program(name: str) -> list[tuple[GuardRule, RuleCondition]]:
    matches = ((rule, match) for rule in rulebook().values() for match in rule.match if match.run)
    return [(rule, match) for rule, match in matches if _pattern(match.run.split()[0]).fullmatch(name)]


@cache
def _for_kind(kind: str) -> list[tuple[GuardRule, RuleCondition]]:
    return [(rule, match) for rule in rulebook().values() for match in rule.match if kind in match.act]


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


def _matches_text(match: RuleCondition, subject: str, command: str) -> bool:
    return _found(match.subject, match.but, subject) and _found(match.command, match.command_but, command)


def _found(wanted: str, but: str, text: str) -> bool:
    return (not wanted or bool(_pattern(wanted).search(text))) and not (but and _pattern(but).search(text))


def _matches_call(match: RuleCondition, options: Options, act: Act, place: Place) -> bool:
    verbs = match.run.split()[1:]
    if not starts_with(options.operands, verbs) or options.has(match.unless):
        return False
    if not all(options.has(names) for names in (match.flag, match.also) if names):
        return False
    operands = options.operands[len(verbs) :]
    if not _found(match.command, match.command_but, act.command):
        return False
    if match.spares_temporary and _are_temporary(operands, act.cwd, place):
        return False
    paths = (place.shorten(place.resolve(operand, act.cwd)) for operand in operands)
    if match.path and not any(_found(match.path, match.but, path) for path in paths):
        return False
    return not match.operand or any(
        map(_pattern(match.operand).fullmatch, operands + options.values(match.flag))
    )


def _are_temporary(operands: list[str], cwd: str, place: Place) -> bool:
    """The last operand is taken for a file, and so is any other with a slash."""
    files = [operand for operand in operands[:-1] if "/" in operand] + operands[-1:]
    return bool(files) and all(place.is_temporary(place.resolve(file, cwd)) for file in files)
