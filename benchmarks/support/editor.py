"""A small client that drives the real language server over its pipes. The tests use it too."""

import json
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path

PATIENCE = 120  # seconds; the first check may have to compile
PUBLISH = "textDocument/publishDiagnostics"


class Editor:
    def __init__(
        self, command: tuple[str, ...] = (sys.executable, "-m", "lmapps", "server")
    ) -> None:
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the server)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.errors}
        self.process = subprocess.Popen(command, cwd=Path.home().anchor, **pipes)
        self.passed: list[dict] = []
        """The messages that arrived while something else was awaited."""
        self._incoming, self._ids, self.versions = queue.Queue(), count(1), {}
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """Anything but the protocol stops this, and so fails whatever is waiting."""
        output = self.process.stdout
        try:
            while line := output.readline():
                length = int(line.removeprefix(b"Content-Length: "))
                while output.readline() != b"\r\n":
                    pass
                self._incoming.put(json.loads(output.read(length)))
        finally:
            self._incoming.put(None)

    def send_bytes(self, data: bytes) -> None:
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, **params: object) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, **params: object) -> dict:
        self.send(id=(number := next(self._ids)), method=method, params=params or None)
        return self.wait(lambda message: message.get("id") == number and "method" not in message)

    def wait(self, is_wanted: Callable[[dict], bool]) -> dict:
        while message := self._incoming.get(timeout=PATIENCE):
            if is_wanted(message):
                return message
            self.passed.append(message)
        self.errors.seek(0)
        raise ConnectionError(
            f"the server ended with {self.process.wait()}: {self.errors.read().decode()}"
        )

    def start(self, *roots: Path, **params: object) -> dict:
        folders = [{"uri": root.as_uri(), "name": root.name} for root in roots] or None
        usual = {
            "processId": None,
            "rootUri": None,
            "capabilities": {},
            "workspaceFolders": folders,
        }
        answer = self.request("initialize", **usual | params)
        self.notify("initialized")
        return answer["result"]["capabilities"]

    def open(self, uri: str, text: str, language: str = "plaintext") -> list[dict]:
        self.versions[uri] = 1
        document = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return self.diagnostics(uri)

    def change(self, uri: str, text: str, *place: int) -> None:
        """`place` is the line and column of the start and of the end. Without it, all is new."""
        self.versions[uri] += 1
        self.notify(
            "textDocument/didChange",
            textDocument={"uri": uri, "version": self.versions[uri]},
            contentChanges=[{"text": text} | ({"range": span(*place)} if place else {})],
        )

    def diagnostics(self, uri: str) -> list[dict]:
        """Wait for the next that are of the present version."""
        wanted = PUBLISH, uri, self.versions.get(uri)

        def is_wanted(message: dict) -> bool:
            params = message.get("params") or {}
            return (message.get("method"), params.get("uri"), params.get("version")) == wanted

        return self.wait(is_wanted)["params"]["diagnostics"]

    def close(self, uri: str) -> list[dict]:
        del self.versions[uri]
        self.notify("textDocument/didClose", textDocument={"uri": uri})
        return self.diagnostics(uri)

    def quit(self) -> int:
        self.request("shutdown")
        self.send(method="exit")
        return self.process.wait(PATIENCE)

    def __enter__(self) -> Editor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.wait()
        self.errors.close()


def span(line: int, column: int, end_line: int, end_column: int) -> dict:
    return {
        "start": {"line": line, "character": column},
        "end": {"line": end_line, "character": end_column},
    }
