"""Seeded scripts of what a user and a model do in one session, and of what the provider lacks."""

import random
from dataclasses import dataclass

from dshsuite.demo.script import (
    NO_CREDIT,
    NO_SUCH_EFFORT,
    CutOff,
    ErrorInStream,
    Fail,
    Reply,
    Say,
    bash,
    call,
)

FILES = {
    "small.py": "".join(f"small_{line} = {line}\n" for line in range(30)),
    "big.py": "".join(f"value_of_the_big_file_{line} = {line}\n" for line in range(1_000)),
}
CALLS = (
    call("read", file_path="small.py"),
    call("read", file_path="big.py"),
    call("read", file_path="missing.py"),
    call("read_image", file_path="dot.png"),
    call("glob", pattern="*.py"),
    call("grep", pattern="small_1"),
    call("grep", pattern="no such text"),
    call("write", file_path="new.py", content="new = 1\n"),
    call("edit", file_path="small.py", old_string="small_7 = 7", new_string="small_7 = 70"),
    bash("grep absent small.py"),
    bash("seq 300"),
    bash("echo broken >&2; exit 2"),
    bash("mkdir -p build && rm -r build"),
)
HICCUPS = (
    Fail(503),
    Fail(429),
    Fail(400, "This model's maximum context length is 1000000 tokens"),
    ErrorInStream(),
    CutOff(),
)
"""A single request fails. Stock DSH recovers from some of these."""
REFUSALS = {
    "max effort": NO_SUCH_EFFORT,
    "credit for max effort": Fail(402),
    "a key for max effort": Fail(403),
}
ENDINGS = ("", "\nBLOCKED: the key is missing.", ". Shall I go on?", ". All tests pass.")
"""Last words in which dshsuite sees a meaning, and stock DSH none. The turns take them in order."""
LACKS = ("nothing", "nothing", "other models", *REFUSALS)


@dataclass(frozen=True)
class Turn:
    replies: tuple[Reply, ...] = ()
    """What the model does before it finishes."""
    has_image: bool = False
    outage: Fail | None = None
    """Every request of the turn gets this."""


@dataclass(frozen=True)
class Delegation:
    """A turn that starts a subagent, and the turn in which its result arrives."""

    tool: str
    child_replies: tuple[Reply, ...]


@dataclass(frozen=True)
class Interruption:
    """A turn whose last request hangs until the user cancels it, or else until DSH restarts."""

    replies: tuple[Reply, ...]
    is_cancelled: bool


@dataclass(frozen=True)
class SlashCommand:
    line: str


Action = Turn | Delegation | Interruption | SlashCommand


@dataclass(frozen=True)
class Scenario:
    seed: int
    provider_lacks: str
    before_restart: tuple[Action, ...]
    after_restart: tuple[Action, ...]

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.before_restart + self.after_restart

    @property
    def has_check(self) -> bool:
        """Whether the user has set a check, which passes. It must then change nothing."""
        return self.seed % 4 == 1

    @property
    def asks_for_a_tier(self) -> bool:
        return SlashCommand("/plan") in self.actions


def scenario_for(seed: int) -> Scenario:
    dice = random.Random(seed)
    lacks = dice.choice(LACKS)
    plans = dice.random() < (0.7 if lacks in REFUSALS else 0.25)
    before = [_turn(dice), *(_action(dice) for _ in range(dice.randint(1, 3)))]
    after = [*(_action(dice) for _ in range(dice.randint(0, 2))), _turn(dice)]
    if plans:
        before.insert(dice.randrange(len(before)), SlashCommand("/plan"))
        after.insert(dice.randrange(len(after) + 1), SlashCommand("/plan off"))
    if dice.random() < 0.15:
        before.append(Interruption(_work(dice), is_cancelled=False))
    return Scenario(seed, lacks, tuple(before), tuple(after))


def _action(dice: random.Random) -> Action:
    choices = (
        _turn(dice),
        Turn((*_work(dice), dice.choice(HICCUPS))),
        Turn(outage=dice.choice((NO_CREDIT, Fail(402)))),
        Delegation(dice.choice(("subagent", "subagent_fork")), _work(dice)),
        Interruption(_work(dice), is_cancelled=True),
        SlashCommand("/compact"),
    )
    return dice.choices(choices, weights=(3, 2, 1, 2, 2, 2))[0]


def _turn(dice: random.Random) -> Turn:
    return Turn(_work(dice), has_image=dice.random() < 0.25)


def _work(dice: random.Random) -> tuple[Say, ...]:
    if dice.random() < 0.15:  # A model that is stuck.
        return (dice.choice(CALLS),) * dice.randint(3, 4)
    steps = (dice.sample(CALLS, dice.choice((1, 1, 2))) for _ in range(dice.randint(0, 3)))
    return tuple(sum(calls, Say()) for calls in steps)
