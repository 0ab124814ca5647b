"""Which lines of a program's output are noise, and which must survive."""

import re
from collections import Counter
from itertools import compress, groupby
from operator import not_

from dshsuite.features.savings.shaping.draft import Draft, Gap
from dshsuite.features.savings.texts import for_model

HEAD_LINES, TAIL_LINES = 8, 15
BEFORE_FAILURE, AFTER_FAILURE, TRACE_LINES = 3, 4, 60
MIN_CUT_CHARS = 120
MIN_REPEATS = 4
MAX_ODD_LINES = 12
LONG_LINE_CHARS, LINE_END_CHARS = 2_000, 500

PASSED = Gap("noise", "noise.passed")
PROGRESS = Gap("noise", "noise.progress")
CONTEXT = Gap("blocks", "noise.context")
HEADERS = Gap("noise", "noise.headers")

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_NOISE = re.compile(
    r"""(?:\[[\w:-]+\]\ )?\s*+(?:(?P<passed>
        ===\ (?:RUN|PAUSE|CONT|NAME)\ | ---\ PASS:\ | \?\s+\S+\s+\[no\ test\ files\]     # go
      | ok\s+\S+\s+(?:\(cached\)|[\d.]+s)$ | ok\ \d+\ (?!.*\#)                          # go, TAP
      | [✓✔√]\ | \(pass\)\ | PASS\ +\S                                                 # jest, vitest, bun
      | test\ \S+\ \.\.\.\ ok$ | test\w*\ \(\S+\)\ \.\.\.\ ok$                          # cargo, unittest
      | [^\s:]++::(?:\S++|[^\]]++\])\ PASSED\b | PASSED\ \S+::                          # pytest
      | (?:\S+\.py\ )?\.++\ *\[\ *\d+%\]$
    )|(?P<progress>
        (?:Compiling|Checking|Downloaded|Downloading|Fresh)\ \S+\ v\d | go:\ downloading\         # cargo, go
      | (?:Collecting|Downloading|Using\ cached|Requirement\ already\ satisfied:)\ [\w.-]+[-=<>~\ ]  # pip
      | (?:Get|Hit):\d+\ http | (?:Unpacking|Setting\ up)\ \S+\ \( | Preparing\ to\ unpack\         # apt
      | \[(?:STARTED|COMPLETED|SKIPPED)\]\ | (?:cachedir|rootdir|configfile|plugins):\ # hooks, pytest
      | Selecting\ previously\ unselected | npm\ (?:http|timing)\ | Progress:\ resolved\ \d
      | (?:remote:\ )?(?:Counting|Compressing|Receiving|Resolving|Writing)\ (?:objects|deltas):     # git
      | [0-9a-f]{12}:\ (?:Pulling|Waiting|Download|Extracting|Verifying|Pull\ complete)             # docker
      | (?:[\w\ ]{1,30}:\ *)?\d{1,3}%\ ?[|\[] | [━█]{10,}+\ +[\d.]+/[\d.]+ | \[[=\#>\ -]{10,}+\]\ *\d+%
    ))""",
    re.VERBOSE,
)
_FAILURE_WORDS = [
    "error",
    "fail",
    "panic",
    "fatal",
    "exception",
    "traceback",
    "assert",
    "expected",
    "err!",
    "not ok",
    "denied",
    "cannot ",
    "not found",
    "no such",
    "undefined",
    "timed out",
    "segmentation",
    "abort",
    "critical",
    "refused",
    "conflict",
    "\ne   ",
    "\n>   ",
    "●",
    "✕",
    "✗",
    "✘",
    "×",
    "错误",
    "失败",
    "錯誤",
]
_WARNING_WORDS = ["warn"]
_CODE_FRAME = re.compile(r" *+>? *+\d++ \|")
_GO_FAILED = re.compile(r"--- FAIL: (\S+)")
_GO_SECTION = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)|\s*--- [A-Z]+: |(?:ok|FAIL)\s")
_DIFF_HEADER = re.compile(r"diff --git a/(.+) b/\1")


def as_displayed(text: str) -> str:
    """The text as a terminal would leave it: no colours, and only the last state of a redrawn line."""
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if "\r" not in text:
        return text
    return "\n".join(map(_last_state, text.split("\n")))


def _last_state(line: str) -> str:
    *earlier, last = line.rstrip("\r").split("\r")
    if not earlier or not _lines_with(_FAILURE_WORDS, line):
        return last
    return "\n".join([*(earlier[at] for at in sorted(_lines_with(_FAILURE_WORDS, "\n".join(earlier)))), last])


def drop_noise(draft: Draft, at_least: int) -> None:
    """The first stage, as it also shows every other line."""
    gaps = {"passed": PASSED, "progress": PROGRESS}
    # The last lines hold the verdict, even where that looks like any passing test.
    found = [noise and gaps[noise.lastgroup or ""] for noise in map(_NOISE.match, draft.lines[:-2])]
    if len(found) - found.count(None) >= at_least:
        draft.gaps[: len(found)] = found


def drop_repeats(draft: Draft) -> None:
    if len(set(draft.lines)) > len(draft.lines) - MIN_REPEATS + 1:
        return
    start = 0
    for _line, members in groupby(draft.lines):
        end = start + len(list(members))
        if (
            end - start >= MIN_REPEATS
            and not draft.gaps[start]
            and draft.size(start + 1, end) >= MIN_CUT_CHARS
        ):
            draft.hide(start + 1, end, Gap("noise", "gap.repeated"))
        start = end


def drop_diff_headers(draft: Draft) -> None:
    """Below `diff --git`, the blob ids and the two lines that name the same file again."""
    lines = draft.lines
    for at in [at for at, line in enumerate(lines) if line.startswith("diff --git ")]:
        if header := _DIFF_HEADER.fullmatch(lines[at]):
            for below, line in enumerate(lines[at + 1 : at + 5], at + 1):
                if line.startswith("@@"):
                    break
                if line.startswith("index ") or line in (f"--- a/{header[1]}", f"+++ b/{header[1]}"):
                    draft.gaps[below] = HEADERS


def failure_lines(draft: Draft) -> list[int]:
    """Lines that may tell of a failure, with their traces. A passing test named "error" does not."""
    pairs = zip(draft.lines, draft.gaps, strict=True)
    text = "\n".join(["" if gap is PASSED else line for line, gap in pairs])
    suspects = _lines_with(_FAILURE_WORDS, text)
    for at in suspects:
        if draft.gaps[at] is PROGRESS and re.search(r"(?i)\b(error|failed)\b[: ]", draft.lines[at]):
            draft.gaps[at] = None
    lines, failures, end = draft.lines, list[int](), 0
    for at in sorted(at for at in suspects if draft.gaps[at] is None):
        start, end, limit = max(at, end), max(at + 1, end), min(len(lines), at + TRACE_LINES)
        while end < limit and lines[end][:1] in ("", " ", "\t") and not draft.gaps[end]:
            end += 1
        failures += range(start, end)
    return sorted({*failures, *_said_by_failed_go_tests(lines, text)})


def _said_by_failed_go_tests(lines: list[str], text: str) -> list[int]:
    """`go test -v` prints a test's complaints ahead of its verdict, in the test's own words."""
    failed, said, is_failing = set(_GO_FAILED.findall(text)), [], False
    for at, line in enumerate(lines if failed else ()):
        if section := _GO_SECTION.match(line):
            is_failing = section[1] in failed
        if is_failing:
            said.append(at)
    return said


def essentials(draft: Draft, text: str, failures: list[int]) -> bytearray:
    """For each line, whether it is in the head or tail of a stream, a warning, odd, or near a failure."""
    lines, count = draft.lines, len(draft.lines)
    keep = bytearray(count)

    def mark(start: int, end: int) -> None:
        start, end = max(0, start), min(count, end)
        keep[start:end] = b"\1" * (end - start)

    mark(0, HEAD_LINES)
    mark(count - TAIL_LINES, count)
    if "[stderr]" in lines:
        mark(lines.index("[stderr]") - TAIL_LINES, lines.index("[stderr]") + TAIL_LINES)
    for at in (*_lines_with(_WARNING_WORDS, text), *_odd_lines(text, keep)):
        keep[at] = 1
    marked = 0
    for at in failures:
        if at + AFTER_FAILURE > marked:
            mark(at - BEFORE_FAILURE, marked := at + AFTER_FAILURE + 1)
    return keep


def _odd_lines(text: str, keep: bytearray) -> list[int]:
    """The few lines that are like no other, where the rest differ only in their numbers."""
    shapes = text.encode(errors="replace").translate(None, b"0123456789 ").split(b"\n")
    counts = Counter(shapes)
    odd = [at for at, shape in enumerate(shapes) if counts[shape] == 1 and not keep[at]]
    return odd if len(odd) <= MAX_ODD_LINES else []


def ends(draft: Draft, head_chars: int, tail_chars: int) -> bytearray:
    """For each line, whether it is within so many shown characters of an end, or heads a file of a diff."""
    keep = bytearray(line.startswith(("diff --git ", "[stderr]")) for line in draft.lines)
    for order, budget in ((range(len(keep)), head_chars), (range(len(keep))[::-1], tail_chars)):
        for at in order:
            keep[at] = 1
            budget -= 0 if draft.gaps[at] else min(len(draft.lines[at]), LONG_LINE_CHARS) + 1
            if budget <= 0:
                break
    return keep


def cut(draft: Draft, keep: bytearray, gap: Gap) -> None:
    """Hide what is not to be kept. Source that a compiler or a test quotes stays: an edit may copy it."""
    for at in compress(range(len(keep)), map(_CODE_FRAME.match, draft.lines)):
        keep[at] = 1
    for stretch in re.finditer(b"\0+", keep):
        start, end = stretch.span()
        shown = list(compress(draft.lines[start:end], map(not_, draft.gaps[start:end])))
        if sum(map(len, shown)) + len(shown) >= MIN_CUT_CHARS:
            draft.hide(start, end, gap)


def clip(line: str) -> str:
    """Both ends of a line that is too long to be a message, such as a dump of JSON."""
    count = len(line) - 2 * LINE_END_CHARS
    return for_model("gap.clipped", start=line[:LINE_END_CHARS], count=count, end=line[-LINE_END_CHARS:])


def _lines_with(words: list[str], text: str) -> set[int]:
    """`find` for each word is many times faster than one regular expression for all."""
    data, found = text.encode(errors="replace").lower(), set()
    for word in [word.encode() for word in words if word.isascii() or not text.isascii()]:
        line = counted = 0
        at = data.find(word)
        while at >= 0:
            line += data.count(b"\n", counted, at + 1)
            found.add(line)
            counted = data.find(b"\n", at + 1)
            at = data.find(word, counted) if counted >= 0 else -1
    return found
