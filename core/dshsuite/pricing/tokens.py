"""Estimates of DeepSeek tokens. The real vocabulary would take 100 MB, and many ms for each result."""

import string


def _class_of(byte: int) -> str:
    """Classify a byte: letter, digit, space, tab, newline, punctuation, or start of a wider character."""
    if byte >= 0x80:
        return "c" if 0xE3 <= byte <= 0xED else "u" if byte >= 0xC0 else "_"
    classes = {"a": string.ascii_letters, "0": string.digits, " ": " ", "\t": "\t", "\n": "\n"}
    return next((name for name, members in classes.items() if chr(byte) in members), ".")


_CLASSES = "".join(map(_class_of, range(256))).encode()
# A least-squares fit to tool results counted with the DeepSeek V4 vocabulary.
_WEIGHTS = {
    b"a": 0.17,
    b"0": 0.44,
    b".": 1.18,
    b" ": 0.1,
    b"\n": 1.14,
    b"c": 0.78,
    b"u": 1.29,
    b"..": -1.67,
    b"\n0": -0.39,
    b"0a": 1.54,
    b"  ": -0.24,
    b" \t": 0.47,
    b" \n": 0.98,
    b"............": -4.17,
    b"u__u__u__u__": -2.62,
}


def estimate(text: str) -> int:
    classes = text.encode(errors="replace").translate(_CLASSES)
    tokens = sum(weight * classes.count(run) for run, weight in _WEIGHTS.items() if run[0] in classes)
    return max(bool(text), round(tokens))
