"""The terms under which a text is indexed, and those that a query asks for."""

import re
from collections.abc import Iterator

from dshsuite.redaction import redacted

LONGEST_TERM = 24
SHORTEST_PREFIX = 3
"""A shorter prefix starts so many terms that it is quicker to leave it to the check of each text."""
REMEMBERED_WORDS = 200_000
MANY_NEW_WORDS = 300

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}][^\W{_UNSPACED}]*)")
"""Either a run of Chinese, Japanese or Korean, or a word."""
_PART_START = re.compile(
    r"(?<=_)[^_]|(?<=[a-z\d])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])|(?<=\d)[a-z]|(?<=[A-Za-z])\d"
)
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum() and chr(byte) != "_")
_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class Vocabulary:
    """Turns texts into terms. A word becomes a term only once it has been seen outside a secret.

    So only the lines with a new word have to be redacted, which is several times quicker.
    """

    def __init__(self) -> None:
        self._terms: dict[bytes, str] = {}

    def terms_of(self, text: str) -> str:
        """Return the terms of a text, separated by spaces and in no order."""
        if len(self._terms) > REMEMBERED_WORDS:
            self._terms.clear()
        encoded = _encoded(text)
        spaced = encoded.translate(_AS_SPACES)
        words = set(spaced.split())
        new = words.difference(self._terms)
        if new and _may_be_secret(new, encoded, spaced):
            words = set(_encoded(redacted(text)).translate(_AS_SPACES).split())
            new = words.difference(self._terms)
        for word in new:
            self._terms[word] = " ".join(_terms_in(word.decode()))
        return " ".join(map(self._terms.__getitem__, words))


def expression_for(needles: list[str]) -> str:
    """Return an FTS5 query for at least the texts in which each needle starts a word or a part of one."""
    wanted, short = [], []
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


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _may_be_secret(words: set[bytes], text: bytes, spaced: bytes) -> bool:
    """Return False only if redaction spares the line on which each of the words first occurs."""
    if len(words) > MANY_NEW_WORDS or b"PRIVATE KEY" in text:
        return True
    padded = b" %b " % spaced
    starts = {text.rfind(b"\n", 0, padded.find(b" %b " % word)) + 1 for word in words}
    ended = text + b"\n"
    lines = b"\n".join([text[start : ended.index(b"\n", start)] for start in starts]).decode()
    return redacted(lines) != lines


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
