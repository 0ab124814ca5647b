"""The checks of `delivery_check`. They read files in the workspace, and run nothing."""

import codecs
import math
from pathlib import Path
from typing import Literal

from msgspec import Struct
from pydantic import Field

from dshsuite.contracts.arguments import Arguments

SAMPLE_BYTES = 65_536
_VISUAL = ("page", "image")


class EvidenceItem(Arguments):
    label: str
    kind: Literal["file", "test", "page", "image", "run", "text", "numeric", "external"]
    target: str = Field(default="", description="A file; needed for file, test, page and image")
    result: str = Field(
        default="", description="Needed for run, text and numeric", coerce_numbers_to_str=True
    )
    reviewed: bool = Field(default=False, description="You looked at the page or image")


class Evidence(Arguments):
    items: tuple[EvidenceItem, ...] = Field(max_length=100)


class Delivery(Arguments):
    file: str
    evidence: Evidence
    url: str = Field(default="", description="Where it is served; calls for a reviewed page or image")
    require_smoke: bool = Field(default=False, description="Call for a run or a test")


class DeliveryResult(Struct, frozen=True, rename={"passed": "pass"}):
    name: str
    passed: bool
    detail: str


def check_delivery(delivery: Delivery, workspace: Path) -> list[DeliveryResult]:
    sample = _read_start(workspace, delivery.file)
    faults = {
        "file-exists": "no such file in the workspace" if sample is None else None,
        "file-nonempty": None if sample else "there is no content",
        "encoding-utf8": _encoding_fault(sample),
        "delivery-evidence": "; ".join(_evidence_faults(delivery, workspace)),
    }
    return [DeliveryResult(name, not fault, fault or "ok") for name, fault in faults.items()]


def _read_start(workspace: Path, name: str) -> bytes | None:
    """Return the start of a file, or None if it is missing or outside the workspace."""
    try:
        path = (workspace / name).resolve()
        if not path.is_relative_to(workspace.resolve()) or not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(SAMPLE_BYTES)
    except (OSError, ValueError, RuntimeError):
        return None


def _encoding_fault(sample: bytes | None) -> str | None:
    if sample is None:
        return "there is nothing to read"
    is_wide_text = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_wide_text and (b"\0" in sample or sample.startswith(b"%PDF")):
        return None  # A binary file has no encoding to get wrong.
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample, final=len(sample) < SAMPLE_BYTES)
    except UnicodeDecodeError as error:
        return f"not UTF-8 at byte {error.start}"
    return None


def _evidence_faults(delivery: Delivery, workspace: Path) -> list[str]:
    items = delivery.evidence.items
    needs = ((item.label, _what_is_missing(item, workspace)) for item in items)
    faults = [f"{label}: needs {missing}" for label, missing in needs if missing]
    if not items:
        faults.append("give at least one item")
    if delivery.url and not any(item.kind in _VISUAL for item in items):
        faults.append("a url needs a reviewed page or image")
    if delivery.require_smoke and not any(item.kind in ("run", "test") for item in items):
        faults.append("requireSmoke needs a run or a test")
    return faults


def _what_is_missing(item: EvidenceItem, workspace: Path) -> str | None:
    match item.kind:
        case "run" | "text":
            return None if item.result.strip() else "a result"
        case "numeric":
            return None if _is_number(item.result) else "a number as its result"
        case "external":
            return None if (item.target + item.result).strip() else "a target or a result"
    if not _read_start(workspace, item.target):
        return "a target file in the workspace that is not empty"
    return "to be reviewed" if item.kind in _VISUAL and not item.reviewed else None


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
