"""The ways in which tokens are saved or spent, and the ledger's column for each."""

from typing import Literal

from dshsuite.i18n import _

Kind = Literal["trim", "dedupe", "rules", "reread", "inject", "summary", "overhead"]
Technique = Literal[
    "repeat", "changes", "overlap", "blocks",
    "noise", "paths", "layout", "replies", "logs", "memory", "numbers", "views",
    "rule", "reread", "carry-over", "summary", "schema", "notes", "cache",
]  # fmt: skip

KINDS: dict[Kind, tuple[Technique, ...]] = {
    "trim": ("noise", "paths", "layout", "replies", "logs", "memory", "numbers", "views"),
    "dedupe": ("repeat", "changes", "overlap", "blocks"),
    "rules": ("rule",),
    "reread": ("reread",),
    "inject": ("carry-over",),
    "summary": ("summary",),
    "overhead": ("schema", "notes", "cache"),
}
KIND_OF: dict[str, Kind] = {technique: kind for kind, members in KINDS.items() for technique in members}


def kind_label(kind: str) -> str:
    return {
        "trim": _("trim"),
        "dedupe": _("dedupe"),
        "rules": _("rules"),
        "reread": _("re-read"),
        "inject": _("carry-over"),
        "summary": _("summaries"),
        "overhead": _("overhead"),
    }[kind]


def technique_label(technique: str) -> str:
    return {
        "repeat": _("identical output"),
        "changes": _("changed lines only"),
        "overlap": _("overlapping ranges"),
        "blocks": _("repeated blocks"),
        "noise": _("noise"),
        "paths": _("shorter paths"),
        "layout": _("leaner reads"),
        "replies": _("shorter replies"),
        "logs": _("long logs"),
        "memory": _("memory results"),
        "numbers": _("thinned line numbers"),
        "views": _("long views"),
        "rule": _("your rules"),
        "reread": _("re-reads"),
        "carry-over": _("carry-over"),
        "summary": _("summaries"),
        "schema": _("our tools and prompt"),
        "notes": _("our notes"),
        "cache": _("lost cache"),
    }[technique]
