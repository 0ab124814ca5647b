"""As much of DSH's web client as it takes to see a prompt, answer it and have it withdrawn."""

import json
import socket
import struct
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor

from tests.support import PATIENCE

TEXT_FRAME, MASKED = 0x81, 0x80


class Browser:
    def __init__(self, web):
        self._web = web
        address = urlsplit(web.url)
        (jar,) = (each.cookiejar for each in web.opener.handlers if isinstance(each, HTTPCookieProcessor))
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)
        self._socket = socket.create_connection((address.hostname, address.port), PATIENCE)
        self._socket.sendall(
            f"GET /api/remote.mux HTTP/1.1\r\nHost: {address.netloc}\r\nCookie: {cookies}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        self._input = self._socket.makefile("rb")
        assert b" 101 " in self._input.readline()
        while self._input.readline().strip():
            pass
        opening = json.dumps(
            {"type": "open", "streamId": "1", "endpoint": "$events", "payload": {"args": {}}}
        )
        self._socket.sendall(bytes([TEXT_FRAME, MASKED | len(opening), 0, 0, 0, 0]) + opening.encode())
        self._client = self.next("ready")["clientId"]

    def next(self, kind):
        while True:
            frame, size = self._input.read(2)
            if size > 125:
                layout = struct.Struct(">H" if size == 126 else ">Q")
                (size,) = layout.unpack(self._input.read(layout.size))
            body = self._input.read(size)
            if frame == TEXT_FRAME and (event := json.loads(body)["value"])["type"] == kind:
                return event

    def answer(self, prompt, value):
        outcome = {"kind": "result", "value": value}
        self._web.rpc("$events/result", clientId=self._client, eventId=prompt["eventId"], outcome=outcome)

    def close(self):
        self._input.close()
        self._socket.close()
