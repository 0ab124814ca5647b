"""Requests that every engine takes, whatever its features."""

from dshsuite.contracts.messages import Request


class Send(Request[str], frozen=True):
    """Run one of our slash commands in a session, or give its agent any other text as a message."""

    waits = True
    text: str
