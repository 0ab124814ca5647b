"""Cuts the result of a memory tool down to the entities that best match the query."""

import json
import re
from contextlib import suppress
from typing import Any

from dshsuite.features.savings.result import Result
from dshsuite.features.savings.settings import MemorySettings
from dshsuite.features.savings.texts import TEXTS

OBSERVATION_CHARS = 160


def compress(result: Result, settings: MemorySettings) -> tuple[str, str]:
    """Return the text that is kept, and a note on what is missing."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        graph = json.loads(result.text)
        wanted = _terms(list(result.arguments.values()))

        def best(items: list[Any]) -> list[Any]:
            return sorted(items, key=lambda item: -len(wanted & _terms(item)))[: settings.max_items]

        kept = best(graph["entities"])
        for entity in kept:
            observations = best(entity.get("observations", []))
            entity["observations"] = [str(each)[:OBSERVATION_CHARS] for each in observations]
        counts = {"entities": len(graph["entities"]), "relations": len(graph.get("relations", ()))}
        text = json.dumps(kept, ensure_ascii=False, separators=(",", ":"))
        return text[: settings.max_chars], TEXTS.fill("footer.entities", kept=len(kept), **counts)
    note = TEXTS.fill("footer.clipped", kept=settings.max_chars, total=len(result.text))
    return result.text[: settings.max_chars], note


def _terms(value: object) -> set[str]:
    """Return the words in `value`. Chinese has no spaces, so it gives pairs of characters."""
    text = json.dumps(value, ensure_ascii=False).lower()
    return {*re.findall(r"[^\W_\u3400-\u9fff]{2,}", text), *re.findall(r"(?=([\u3400-\u9fff]{2}))", text)}
