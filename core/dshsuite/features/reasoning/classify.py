"""Classifies a message by its words: does it ask to build something, or to fix something?"""

import math
import re
from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from dshsuite.features.reasoning import grammar
from dshsuite.features.reasoning.bands import Band
from dshsuite.features.reasoning.prose import prose_of, word_pattern
from dshsuite.features.reasoning.settings import WordSettings
from dshsuite.features.reasoning.texts import word_lists
from dshsuite.i18n import Phrase, phrase

COMPLEX_LENGTH = 120
NAMED_WORDS = 4
"""How many of the matched words a reason names."""

_KINDS = ("build", "fix", "complex", "symptom", "thing", "addition")


class Classification(Struct, frozen=True):
    """The known words that a message contains, in order and with repeats."""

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
        return phrase(
            "build {build}, fix {fix}", build=_count_and_name(self.build), fix=_count_and_name(self.fix)
        )


def classify(text: str, words: WordSettings) -> Classification:
    pattern, kinds_of = _vocabulary(words)
    prose = prose_of(text)
    found: dict[str, list[re.Match[str]]] = defaultdict(list)
    for match in pattern.finditer(prose):
        kinds = kinds_of[_word(match)]
        if kinds and grammar.is_negated(match):
            kinds = ["negated"]
        for kind in kinds:
            found[kind].append(match)
    found["symptom"] += grammar.FAILURE.finditer(prose)
    build, fix = _words_that_count(found)
    return Classification(
        _words(build),
        _words(fix),
        _words(found["complex"]),
        _words(found["negated"]),
        is_long=len(text.replace("\r\n", "\n").strip("\ufeff \t\n")) > COMPLEX_LENGTH,
    )


def _words_that_count(
    found: dict[str, list[re.Match[str]]],
) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """Return the words that count towards building, and those that count towards fixing.

    A symptom after a request for something new only describes that ("build a client that retries when
    it fails"). Beside a fault, a build word counts only if it asks for work.
    """
    faults = [symptom.start() for symptom in found["symptom"]]
    verbs = [verb for verb in found["build"] if not grammar.only_says_when(verb)]
    requests = [verb for verb in (*verbs, *found["addition"]) if grammar.is_request(verb, faults)]
    first_request = min((verb.start() for verb in requests), default=math.inf)
    symptoms = [
        each for each in found["symptom"] if each.start() < first_request or grammar.is_failed_attempt(each)
    ]
    fix = [*found["fix"], *symptoms]
    if fix:
        return [verb for verb in requests if verb in verbs], fix
    return [*verbs, *(thing for thing in found["thing"] if not grammar.exists_already(thing))], fix


def _word(match: re.Match[str]) -> str:
    return " ".join(match[0].split())


def _words(matches: list[re.Match[str]]) -> tuple[str, ...]:
    return tuple(map(_word, sorted(matches, key=re.Match.start)))


@lru_cache(maxsize=8)
def _vocabulary(words: WordSettings) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    """Return a pattern of all known words, and each word's kinds. The user's entries override ours."""
    kinds_of: dict[str, list[str]] = {}
    for source in (word_lists(), words.model_dump()):
        listed = {
            kind: {" ".join(word.split()) for word in source.get(kind, ())} for kind in (*_KINDS, "ignore")
        }
        for word in set().union(*listed.values()):
            kinds_of[word] = [
                kind for kind in _KINDS if word in listed[kind] and word not in listed["ignore"]
            ]
    return word_pattern(kinds_of), kinds_of


def _count_and_name(words: tuple[str, ...]) -> str:
    return f"{len(words)} ({', '.join(list(dict.fromkeys(words))[:NAMED_WORDS])})" if words else "0"
