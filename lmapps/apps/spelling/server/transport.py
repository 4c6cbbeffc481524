"""Carry the protocol over standard input and output, whatever arrives."""

import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol

from lmapps.support.errors import InputError

LARGEST_MESSAGE = 1 << 28
_CHUNK = 1 << 16
# At a line's end, since the header follows whatever was left of a message with a wrong length.
_LENGTH = re.compile(rb"content-length: *(\d{1,18})\s*\Z", re.IGNORECASE)


class Output:
    """Takes standard output for itself. Whatever else is printed goes to standard error."""

    def __init__(self) -> None:
        sys.stdout.flush()
        self._file, self._lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
        os.dup2(2, 1)

    def write(self, data: bytes) -> None:
        with self._lock:
            self._file.write(data)
            self._file.flush()

    def close(self) -> None:
        """A check may still be writing."""


def bodies(file: BinaryIO) -> Iterator[bytes | InputError]:
    """Yield each message. pygls's own reader never finds its place again after a bad header."""
    length = None
    while line := file.readline(_CHUNK):
        if header := _LENGTH.search(line):
            length = int(header[1])
        elif line.strip():
            continue
        elif length is None or length > LARGEST_MESSAGE:
            length = None
            yield InputError(f"its Content-Length is missing, or over {LARGEST_MESSAGE:,}")
        else:
            yield file.read(length)
            length = None


def deliver(protocol: LanguageServerProtocol, body: bytes | InputError) -> None:
    """Hand a message to pygls. If it is malformed, answer it and raise `MalformedError`."""
    data: Any = None
    try:
        if isinstance(body, InputError):
            raise body
        data = json.loads(body.decode(errors="replace"))
        if not isinstance(data.get("id"), int | str | None):  # pygls would use it as a key
            raise InputError("its id is neither an integer nor a string")
        protocol.handle_message(protocol.structure_message(data))
    except Exception as error:
        given = data if isinstance(data, dict) else {}
        # Without an answer, the editor would wait for ever.
        if "method" in given and isinstance(given.get("id"), int | str):
            answer = types.ResponseError(types.ErrorCodes.InvalidParams, "malformed request")
            protocol._send_response(given["id"], error=answer)
        raise MalformedError(given, error) from error


class MalformedError(InputError):
    def __init__(self, message: dict[str, Any], cause: Exception) -> None:
        self.method: Any = message.get("method")
        self.params: Any = message.get("params")
        why = cause if isinstance(cause, InputError) else "it does not follow the protocol"
        super().__init__(f"a message from the editor was dropped: {why}")
