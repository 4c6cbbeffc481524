"""Read an ARPA file as bytes. Making strings of it would take as long as parsing it."""

import codecs
from collections.abc import Generator, Iterator
from pathlib import Path

from lmapps.text.files import STANDARD_INPUT, TextFile
from lmapps.text.vocabulary import to_bytes


class ArpaFile(TextFile):
    def utf8_line_blocks(self) -> Iterator[bytes]:
        """Yield the text of `line_blocks`, in UTF-8."""
        done: int | None = 0
        if self.path != STANDARD_INPUT and Path(self.path).is_file():  # so it can be read again
            done = yield from self._while_plain()
        if done is not None:
            for block in map(to_bytes, self.line_blocks()):
                if done < len(block):
                    yield block[done:]
                done = max(done - len(block), 0)

    def _while_plain(self) -> Generator[bytes, None, int | None]:
        """Yield lines that need no converting. Return their length if others follow them."""
        done, rest = 0, b""
        for data in self._bytes():
            end = data.rfind(b"\n") + 1
            block, rest = b"".join([rest, memoryview(data)[:end]]), data[end:]
            if not end or not _is_plain(block):
                return done
            yield block
            done += len(block)
        if not _is_plain(rest):
            return done
        if rest:
            yield rest + b"\n"
        return None


def _is_plain(lines: bytes) -> bool:
    if b"\r" in lines or b"\0" in lines or lines.startswith(codecs.BOM_UTF8):
        return False
    try:
        return lines.isascii() or bool(lines.decode())
    except UnicodeDecodeError:
        return False
