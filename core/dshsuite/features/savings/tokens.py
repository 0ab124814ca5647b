"""Estimates of DeepSeek tokens. The real vocabulary would cost the engine 100 MB and a result many ms."""

import string


def _class_of(byte: int) -> str:
    """Letter, digit, blank, newline or punctuation; or in UTF-8 the start of a CJK or other character."""
    if byte >= 0x80:
        return "c" if 0xE3 <= byte <= 0xED else "u" if byte >= 0xC0 else "_"
    classes = {"a": string.ascii_letters, "0": string.digits, " ": " \t", "\n": "\n"}
    return next((name for name, members in classes.items() if chr(byte) in members), ".")


_CLASSES = "".join(map(_class_of, range(256))).encode()
# A least-squares fit to tool results counted with the DeepSeek V4 vocabulary.
_WEIGHTS = {
    b"a": 0.2,
    b"0": 0.38,
    b".": 1.08,
    b" ": 0.09,
    b"\n": 1.11,
    b"c": 0.88,
    b"u": 0.76,
    b"..": -1.99,
    b"00": 0.25,
    b"0a": 1.56,
    b"  ": -0.24,
}


def estimate(text: str) -> int:
    classes = text.encode(errors="replace").translate(_CLASSES)
    return max(bool(text), round(sum(weight * classes.count(run) for run, weight in _WEIGHTS.items())))
