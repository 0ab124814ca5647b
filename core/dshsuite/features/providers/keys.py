"""How a key gets from the person who typed it to DSH without touching a file of ours.

The process that holds the key offers it on a loopback port. The request in `state.db` carries only a ticket,
and the adapter collects the key with it. The engine never sees the key.
"""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

from pydantic import SecretStr

from dshsuite.errors import UsageError
from dshsuite.features.providers.messages import KeyTicket
from dshsuite.i18n import _

LONGEST_KEY = 8192
_HEADER_TEXT = re.compile(r"[!-~]*")
_COPIED_FROM_A_SHELL = re.compile(r"""["'`]|[A-Z][A-Z0-9_]*=[^=]""")


def clean_key(typed: SecretStr) -> SecretStr:
    """Return the key without surrounding blanks and byte order mark, or refuse it without quoting it."""
    text = typed.get_secret_value
    if len(text()) > LONGEST_KEY:
        raise UsageError(_("A key has at most {count} characters.", count=LONGEST_KEY))
    key = SecretStr(text().removeprefix("\ufeff").strip())
    if not _HEADER_TEXT.fullmatch(key.get_secret_value()):
        raise UsageError(_("A key is one line of ASCII characters with no spaces."))
    if _COPIED_FROM_A_SHELL.match(key.get_secret_value()):
        raise UsageError(_("Give the key alone, without quotes or NAME= before it."))
    return key


@contextmanager
def serving_key(key: SecretStr) -> Iterator[KeyTicket | None]:
    """Serve `key` on a loopback port until the block ends, and yield its ticket; None for an empty key."""
    if not key:
        yield None
        return
    token = secrets.token_hex(16)

    class KeyHandler(StreamRequestHandler):
        timeout = 2

        def handle(self) -> None:
            with suppress(OSError):
                if secrets.compare_digest(self.rfile.read(len(token)), token.encode()):
                    self.wfile.write(key.get_secret_value().encode())

    with ThreadingTCPServer(("127.0.0.1", 0), KeyHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield KeyTicket(server.server_address[1], token)
        finally:
            server.shutdown()
