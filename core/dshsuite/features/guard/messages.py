"""What the guard asks of DSH, and what the panel and the CLI ask of it."""

from dshsuite.contracts.messages import HostCall, Record, Request
from dshsuite.features.guard.acts import LostFile
from dshsuite.features.guard.loss.ownership import Ownership


class WhoseFiles(Request[Ownership], frozen=True):
    """Which of these files has the session made, and which does a checkpoint hold?"""

    files: tuple[LostFile, ...]


class Consent(Record, frozen=True):
    given: bool
    comment: str = ""


class AskConsent(HostCall[Consent], frozen=True):
    """Put a question with two answers to the user. Fails where DSH has nobody to ask."""

    header: str
    question: str
    detail: str
    yes: str
    no: str
