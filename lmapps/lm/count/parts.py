"""Parts of files, for other machines to read.

A file is cut only where reading it from the start would cut it into blocks, so the parts give
the same tokens. A part raises an error if it cannot be sure of that.
"""

import codecs
import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from lmapps.support.errors import InputError
from lmapps.support.threads import slices
from lmapps.support.unpacking import is_compressed
from lmapps.text import files
from lmapps.text.files import TextFile, read_block
from lmapps.text.records import holds_records, text_records
from lmapps.text.sources import Document, FromField, documents
from lmapps.text.tokenizers import Tokenizer, last_sentence_end

# In these a line feed is one byte, and nothing before it changes how the next line is decoded.
_CUTTABLE_ENCODING = re.compile(r"utf-8|ascii|iso8859|cp125|koi8")


class SharedFile(TextFile):
    """A whole file, and what is needed to tell it from another of the same name."""

    def __init__(self, file: TextFile, field: str) -> None:
        super().__init__(Path(file.path).absolute())
        self._named, self.field, self._stamp = file._named, field, _stamp(self.path)
        self.size = self._stamp[0]
        self.span = slice(0, self.size)

    def check_size(self) -> None:
        if not Path(self.path).is_file() or _stamp(self.path)[0] != self.size:
            raise InputError(f"{self.name}: this is another file")

    def is_original(self) -> bool:
        """Whether this machine sees the very file, unchanged. A copy must be judged by `digest`."""
        return _stamp(self.path) == self._stamp

    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for data in self._read(slices(self.span.start, self.span.stop, files.BLOCK_SIZE)):
            digest.update(data)
        return digest.digest()

    def sentence_blocks(self, tokenizer: Tokenizer) -> Iterator[str]:
        for document in documents(FromField(self, self.field)):
            yield from tokenizer.sentence_blocks(document)

    def parts(self, tokenizer: Tokenizer, blocks_each: int) -> Sequence[SharedFile]:
        """Return parts of about this many blocks, or else the file itself."""
        is_large = self.size > 2 * blocks_each * files.BLOCK_SIZE
        is_cuttable = _CUTTABLE_ENCODING.match(codecs.lookup(self._named or "utf-8").name)
        if not is_large or not is_cuttable or is_compressed(self.path):
            return [self]
        edges = self._block_edges()
        has_records = holds_records(SharedFile(self, self.field), self.field)
        # Prose is cut at a block's last sentence end, whose line may begin in the block before.
        lead = tokenizer.is_for_prose and not has_records
        last_block = len(edges) - 2
        cuts = [0, *range(blocks_each, last_block, blocks_each), last_block]
        return [
            _Part(self, edges[max(a - lead, 0) : b + 2], a == 0, b == last_block, has_records)
            for a, b in pairwise(cuts)
        ]

    def _block_edges(self) -> list[int]:
        edges = [0]
        with Path(self.path).open("rb") as file:
            while edges[-1] < self.size:
                last_byte = file.seek(min(edges[-1] + files.BLOCK_SIZE, self.size) - 1)
                edges.append(last_byte + max(len(read_block(file, 1)), 1))
        return edges

    def _read(self, spans: Iterator[slice]) -> Iterator[bytes]:
        with Path(self.path).open("rb") as file:
            for span in spans:
                file.seek(span.start)
                yield file.read(span.stop - span.start)


class _Part(SharedFile):
    """The blocks between `edges`. Those at either end are divided with the neighbouring parts."""

    def __init__(
        self, file: SharedFile, edges: list[int], is_first: bool, is_last: bool, has_records: bool
    ) -> None:
        vars(self).update(vars(file))
        self._edges, self.span = edges, slice(edges[0], edges[-1])
        self._is_first, self._is_last, self._has_records = is_first, is_last, has_records

    def sentence_blocks(self, tokenizer: Tokenizer) -> Iterator[str]:
        if self._has_records:
            texts = (record[self.field] for record in text_records(self, self.field))
            return tokenizer.sentence_blocks(Document(texts, has_records=True))
        blocks = list(self.line_blocks())
        if tokenizer.is_for_prose and not self._is_first and blocks:
            blocks[0] = blocks[0][self._sentence_end(blocks[0]) :]
        if tokenizer.is_for_prose and not self._is_last:
            blocks[-1] = blocks[-1][: self._sentence_end(blocks[-1])]
        return tokenizer.sentence_blocks(Document(iter(blocks)))

    def byte_blocks(self) -> Iterator[bytes]:
        blocks = list(self._read(slice(a, b) for a, b in pairwise(self._edges)))
        if not self._named:
            # Any other encoding is a guess from one block, which may lie in an earlier part.
            telling = next((data for data in blocks if not data.isascii()), b"")
            if self._encoding_of(telling) != "utf-8":
                raise self._uncuttable()
            self._named = "utf-8"
        if not self._is_last:
            blocks[-1] = blocks[-1][: self._line_end(blocks[-1])]
        if not self._is_first:  # an empty block leads, as only a file's first loses a U+FEFF
            blocks[:1] = b"", blocks[0][self._line_end(blocks[0]) :]
        return iter(blocks)

    def _line_end(self, data: bytes) -> int:
        end = data.rfind(b"\n") + 1
        if not end or b"\r" in data[end:-1]:
            raise self._uncuttable()
        return end

    def _sentence_end(self, lines: str) -> int:
        if not (end := last_sentence_end(lines)):
            raise self._uncuttable()
        return end

    def _uncuttable(self) -> InputError:
        return InputError(f"{self.name}: this must be read from its start")


def _stamp(path: str) -> tuple[int, int, int, int]:
    status = Path(path).stat()
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
