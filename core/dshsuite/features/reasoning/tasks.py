"""Tells a new task from chat and follow-ups. Only a new task gets a guide."""

import re
from functools import cache

from dshsuite.features.reasoning.classify import Classification
from dshsuite.features.reasoning.prose import HAN, prose_of, word_pattern
from dshsuite.features.reasoning.texts import word_lists

MAX_TERMS = 200
OPENING_CHARACTERS = 60
"""Only this early in a message does a word such as "it" refer to the previous task."""
RELATED_SHARE = 0.25
"""A message that has this share of its terms in common with the task is about that task."""

_TERM = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W\d{HAN}][^\W{HAN}]+)")
_QUOTED = re.compile(r"`([^`\n]{1,80})`")
_QUESTION = re.compile(r"[?？吗嗎呢]\s*\Z")


def follow_task(
    task: tuple[str, ...] | None, text: str, classification: Classification
) -> tuple[tuple[str, ...] | None, bool]:
    """Return the terms of the current task after a message, and whether the message started a new task."""
    prose = prose_of(text)
    terms = _terms(f"{prose} {' '.join(_QUOTED.findall(text)[:MAX_TERMS]).lower()}", classification)
    asks_for_work = classification.matched or "`" in text or _words("work").search(prose)
    if not asks_for_work and (len(terms) < 2 or _QUESTION.search(prose)):
        return task, False
    if task is None or _words("fresh").search(prose):
        return terms, True
    shared = len(set(terms).intersection(task))
    refers_back = _words("reply").match(prose) or _words("follow_up").search(prose[:OPENING_CHARACTERS])
    if refers_back or shared >= len(terms) * RELATED_SHARE:
        return tuple(dict.fromkeys((*terms, *task)))[:MAX_TERMS], False
    return terms, True


def _terms(prose: str, classification: Classification) -> tuple[str, ...]:
    """Return the words that name the message's subject. In Chinese, each pair of characters is a word."""
    subject = _words("work", "follow_up", "fresh", "filler").sub(" ", prose)
    found = (pair or word.removesuffix("s") for pair, word in _TERM.findall(subject))
    verbs = {*classification.build, *classification.fix}
    return tuple(term for term in dict.fromkeys(found) if term not in verbs)[:MAX_TERMS]


@cache
def _words(*lists: str) -> re.Pattern[str]:
    return word_pattern(word for name in lists for word in word_lists()[name])
