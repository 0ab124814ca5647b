"""The terms under which a text is indexed, and those that a query asks for."""

import re
from collections.abc import Iterator
from itertools import compress
from operator import not_

from dshsuite.redaction import redacted, without_private_keys

LONGEST_TERM = 24
SHORTEST_PREFIX = 3
"""A shorter prefix starts so many terms that it is quicker to leave it to the check of each text."""
REMEMBERED_WORDS = 200_000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}][^\W{_UNSPACED}]*)")
"""Either a run of Chinese, Japanese or Korean, or a word."""
_PART_START = re.compile(
    r"(?<=_)[^_]|(?<=[a-z\d])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])|(?<=\d)[a-z]|(?<=[A-Za-z])\d"
)
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum() and chr(byte) not in "_\n")
_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class Vocabulary:
    """Turns texts into terms. A word becomes a term only once it has been seen outside a secret.

    So only the lines with a new word have to be redacted, which is several times quicker.
    """

    def __init__(self) -> None:
        self._terms: dict[bytes, str] = {}

    def terms_of(self, texts: list[str]) -> list[str]:
        """Return the terms of each text, separated by spaces and in no order."""
        if len(self._terms) > REMEMBERED_WORDS:
            self._terms.clear()
        new, lines, word_sets = set[bytes](), set[bytes](), []
        for text in texts:
            encoded = without_private_keys(text).encode(errors="replace")
            spaced = encoded.translate(_AS_SPACES)
            word_sets.append(set(spaced.split()))
            unknown = word_sets[-1].difference(self._terms)
            if unknown:
                new |= unknown
                is_known = map(unknown.isdisjoint, map(bytes.split, spaced.split(b"\n")))
                lines.update(compress(encoded.split(b"\n"), map(not_, is_known)))
        outside_secrets = redacted(b"\n".join(lines).decode()).encode().translate(_AS_SPACES).split()
        for word in new.intersection(outside_secrets):
            self._terms[word] = " ".join(_terms_in(word.decode()))
        return [" ".join(filter(None, map(self._terms.get, words))) for words in word_sets]


def expression_for(needles: list[str]) -> str:
    """Return an FTS5 query for at least the texts in which each needle starts a word or a part of one."""
    wanted, short = list[str](), list[str]()
    for needle in needles:
        for run in _RUN.finditer(needle):
            unspaced, word = run[1], _term(run[2] or "")
            if unspaced:
                wanted += [f'"{pair}"' for pair in _pairs(unspaced)[:-1]] or [f'"{unspaced}"*']
            elif run.end() < len(needle):
                wanted.append(f'"{word}"')
            else:
                (wanted if len(word) >= SHORTEST_PREFIX else short).append(f'"{word}"*')
    return " ".join(dict.fromkeys(wanted or short))


def _terms_in(text: str) -> Iterator[str]:
    """Yield each word with its tails, as `username` and `name` of `getUserName`, and Chinese in pairs."""
    for unspaced, word in _RUN.findall(text):
        if unspaced:
            yield from _pairs(unspaced)
        else:
            yield _term(word)
            for part in _PART_START.finditer(word):
                yield _term(word[part.start() : part.start() + LONGEST_TERM])


def _term(word: str) -> str:
    return word[:LONGEST_TERM].lower()


def _pairs(run: str) -> list[str]:
    """Return each character with the next, and the last one alone."""
    return [run[at : at + 2] for at in range(len(run))]
