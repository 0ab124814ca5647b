"""Explanations of bills, and advice on them."""

from dshsuite.features.history.advice import Advice, Fix, Setup, advise
from dshsuite.features.history.breaks import CacheBreak
from dshsuite.features.history.digests import DIGESTS_FILE, Digests
from dshsuite.features.history.explaining import Explainer
from dshsuite.features.history.explanation import Explanation, Selection, Share, Step
from dshsuite.features.history.items import Item
from dshsuite.features.history.wording import cause_label, charge_label, kind_label, remarks, subject_of

__all__ = [
    "DIGESTS_FILE",
    "Advice",
    "CacheBreak",
    "Digests",
    "Explainer",
    "Explanation",
    "Fix",
    "Item",
    "Selection",
    "Setup",
    "Share",
    "Step",
    "advise",
    "cause_label",
    "charge_label",
    "kind_label",
    "remarks",
    "subject_of",
]
