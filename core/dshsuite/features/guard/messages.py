"""What the guard asks of DSH."""

from dshsuite.contracts.messages import HostCall, Record


class RecentPrompts(HostCall[list[str]], frozen=True):
    """The user's latest messages in the agent's root session, oldest first."""

    count: int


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
