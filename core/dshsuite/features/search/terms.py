"""The terms under which a text is indexed, and those that a query asks for.

A name such as `src/getUser.ts` has a term from the start of each part to its end: `src_getuser_ts`,
`getuser_ts`, `user_ts` and `ts`. So the index needs no positions to tell a name from its scattered parts.
"""

import re

from dshsuite.redaction import redacted, without_private_keys

LONGEST_TERM = 16
SHORTEST_PREFIX = 3
"""A shorter prefix starts too many terms to be looked up quickly, so it has to be a whole word."""
REMEMBERED_WORDS = 400_000

_JOINERS = "_./-"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_RUN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:[{_JOINERS}]+{_LETTER}*)*)")
"""Either a run of Chinese, Japanese or Korean, or a name."""
_PART = re.compile(r"[A-Z]?[^A-Z\d_]+|[A-Z]+(?![^A-Z\d_])|\d+")
_FILE_STEM = re.compile(
    r"(?<![^\W_])[^\W_]+(?=\.(?:py|[jt]sx?|json|md|go|rs|java|[ch]|cpp|ya?ml|toml|txt|sh|css)\b)"
)
_PUNCTUATION = bytes(
    byte for byte in range(128) if not chr(byte).isalnum() and chr(byte) not in f"{_JOINERS}\n"
)
_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class Vocabulary:
    """Turns texts into terms. A word becomes a term only once it has been seen outside a secret.

    So only the lines with a new word have to be redacted, which is several times quicker.
    """

    def __init__(self) -> None:
        self._terms: dict[str, str] = {}

    def terms_of(self, text: str) -> str:
        """Return the terms of a text, separated by spaces and in no order."""
        if len(self._terms) > REMEMBERED_WORDS:
            self._terms.clear()
        text = without_private_keys(text)
        spaced = _spaced(text)
        words = set(spaced.split())
        new = words.difference(self._terms)
        if new:
            spared = _outside_secrets(new, text, spaced)
            self._terms.update((word, " ".join(_terms_in(word))) for word in spared.difference(self._terms))
            words -= new
            words |= spared
        return " ".join(map(self._terms.__getitem__, words))


def _outside_secrets(words: set[str], text: str, spaced: str) -> set[str]:
    """Return those of the words that redaction leaves. Other words of their lines may come with them."""
    lines = zip(text.split("\n"), spaced.split("\n"), strict=True)
    unchecked = "\n".join([line for line, its in lines if not words.isdisjoint(its.split())])
    masked = redacted(unchecked, keeps_chinese=True)
    return words if masked == unchecked else set(_spaced(masked).split())


def _spaced(text: str) -> str:
    """Replace punctuation with spaces. Bytes are translated many times faster than text."""
    return text.encode(errors="replace").translate(_AS_SPACES).decode()


def expression_for(needles: list[str]) -> str:
    """Return an FTS5 query for at least the texts in which each needle starts a name or a part of one."""
    wanted, short = list[str](), list[str]()
    for needle in needles:
        for run in _RUN.finditer(needle):
            unspaced, name = run[1], _joined(run[2] or "").lower()
            if unspaced:
                wanted += [f'"{pair}"' for pair in _pairs(unspaced)[:-1]] or [f'"{unspaced}"*']
            elif len(name) >= LONGEST_TERM:
                starts = [
                    0,
                    *(joiner.end() for joiner in re.finditer("_+(?=[^_])", name[: -LONGEST_TERM // 2])),
                ]
                wanted += [f'"{name[start : start + LONGEST_TERM]}"*' for start in starts]
            elif run.end() < len(needle):
                wanted.append(f'"{name}"')
            elif len(name) >= SHORTEST_PREFIX or name.endswith("_"):
                wanted.append(f'"{name}"*')
            else:
                short.append(f'("{name}" OR "{name}_"*)')
    return " AND ".join(dict.fromkeys(wanted or short))


def _terms_in(word: str) -> list[str]:
    terms = []
    for unspaced, name in _RUN.findall(word):
        if unspaced:
            terms += _pairs(unspaced)
            continue
        joined = _joined(name)
        starts = {part.start() for part in _PART.finditer(joined)}
        for stem in _FILE_STEM.finditer(name) if "." in name else ():  # So `server.js` finds `tsserver.js`.
            starts.update(range(*stem.span()))
        terms += [joined[start : start + LONGEST_TERM].lower() for start in starts]
    return terms


def _joined(name: str) -> str:
    return name.replace(".", "_").replace("/", "_").replace("-", "_")


def _pairs(run: str) -> list[str]:
    """Return each character with the next, and the last one alone."""
    return [run[at : at + 2] for at in range(len(run))]
