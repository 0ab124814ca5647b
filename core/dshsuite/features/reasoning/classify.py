"""Which band a message calls for."""

import re
from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from dshsuite.features.reasoning.bands import Band
from dshsuite.features.reasoning.data import data
from dshsuite.features.reasoning.prose import matcher, prose_of
from dshsuite.features.reasoning.settings import WordSettings
from dshsuite.i18n import Phrase, phrase

COMPLEX_LENGTH = 120
NAMED_WORDS = 4
NEGATION_REACH = 40

_KINDS = ("build", "fix", "complex")
_NEGATION = re.compile(
    r"""
    (?: (?:(?<!why\ )\bnot|n't|\bdont|\bcannot|\bnever|\bno|\bwithout|\bavoid|\binstead\ of|\brather\ than)
        (?:\ +(?:need|want|have|try|you|to|ever|even|just|any|a))* (?:\ +\w+\ +n?or)? \ +
      | (?:不要|不用|不必|不需要|不是|无需|无法|不能|無需|無法|勿|(?<![特分区區类類级級个個识識])[别別])
        [你去再先做]?
    )\Z
    """,
    re.VERBOSE,
)


class Verdict(Struct, frozen=True):
    """The words that a message holds, in its order and with their repeats."""

    build: tuple[str, ...] = ()
    fix: tuple[str, ...] = ()
    complex: tuple[str, ...] = ()
    negated: tuple[str, ...] = ()
    is_long: bool = False

    @property
    def band(self) -> Band:
        if len(self.build) == len(self.fix):
            return "weak"
        return "react" if len(self.build) > len(self.fix) else "spec"

    @property
    def is_complex(self) -> bool:
        return self.is_long or bool(self.complex)

    @property
    def matched(self) -> list[str]:
        return list(dict.fromkeys((*self.build, *self.fix, *self.complex)))

    @property
    def reason(self) -> Phrase:
        if not self.build and not self.fix:
            return phrase("no build or fix words")
        return phrase("build {build}, fix {fix}", build=_tally(self.build), fix=_tally(self.fix))


def classify(text: str, words: WordSettings) -> Verdict:
    pattern, kinds_of = _vocabulary(words)
    prose = prose_of(text)
    found: dict[str, list[str]] = defaultdict(list)
    for match in pattern.finditer(prose):
        word = " ".join(match[0].split())
        kinds = kinds_of[word]
        negated = kinds and _NEGATION.search(prose, max(0, match.start() - NEGATION_REACH), match.start())
        for kind in ("negated",) if negated else kinds:
            found[kind].append(word)
    return Verdict(
        is_long=len(text.replace("\r\n", "\n").strip("\ufeff \t\n")) > COMPLEX_LENGTH,
        **{kind: tuple(hits) for kind, hits in found.items()},
    )


@lru_cache(maxsize=8)
def _vocabulary(words: WordSettings) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    """The kinds that each word counts as. What the user says of a word replaces what we do."""
    kinds_of: dict[str, list[str]] = {}
    for source in (data("words"), words.model_dump()):
        listed = {kind: {" ".join(word.split()) for word in source[kind]} for kind in (*_KINDS, "ignore")}
        for word in set().union(*listed.values()):
            kinds_of[word] = [
                kind for kind in _KINDS if word in listed[kind] and word not in listed["ignore"]
            ]
    return matcher(kinds_of), kinds_of


def _tally(words: tuple[str, ...]) -> str:
    return f"{len(words)} ({', '.join(list(dict.fromkeys(words))[:NAMED_WORDS])})" if words else "0"
