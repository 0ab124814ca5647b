"""Cuts the result of a memory tool down to what bears on the query."""

import json
import re
from contextlib import suppress
from typing import Any

from dshsuite.features.savings.settings import MemorySettings
from dshsuite.features.savings.shaping.result import Result
from dshsuite.features.savings.texts import for_model

OBSERVATION_CHARS = 160


def compress(result: Result, settings: MemorySettings) -> tuple[str, str]:
    """The text that is kept, and a note on what is missing."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        graph = json.loads(result.text)
        wanted = _terms(list(result.arguments.values()))

        def best(items: list[Any]) -> list[Any]:
            return sorted(items, key=lambda item: -len(wanted & _terms(item)))[: settings.max_items]

        kept = [
            entity
            | {
                "observations": [
                    str(seen)[:OBSERVATION_CHARS] for seen in best(entity.get("observations", []))
                ]
            }
            for entity in best(graph["entities"])
        ]
        counts = {"entities": len(graph["entities"]), "relations": len(graph.get("relations", ()))}
        text = json.dumps(kept, ensure_ascii=False, separators=(",", ":"))
        return text[: settings.max_chars], for_model("footer.entities", kept=len(kept), **counts)
    note = for_model("footer.clipped", kept=settings.max_chars, total=len(result.text))
    return result.text[: settings.max_chars], note


def _terms(value: object) -> set[str]:
    """Words, and for Chinese, which has no spaces, pairs of characters."""
    text = json.dumps(value, ensure_ascii=False).lower()
    return {*re.findall(r"[^\W_\u3400-\u9fff]{2,}", text), *re.findall(r"(?=([\u3400-\u9fff]{2}))", text)}
