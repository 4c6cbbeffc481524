"""How texts become a stream of ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta

from lmapps.support.arrays import Ints, offsets
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import UNKNOWN, Vocabulary, mark_sentences

_BATCH_LENGTH = 1 << 18
# The scripts that put no spaces between words.
_LETTERS = (
    "\u0e00-\u0eff"  # Thai, Lao
    "\u0f00-\u0fff"  # Tibetan
    "\u1000-\u109f"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u3005-\u3007\u3041-\u30ff\uff66-\uff9f"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
)
_CHARACTER = re.compile(f"([{_LETTERS}][\u3099\u309a]?)")  # a kana keeps its voicing mark
_GAP = re.compile(f"(?<=[{_LETTERS}]) (?=[{_LETTERS}])")


@dataclass(frozen=True)
class Reading:
    """Each text is one sentence."""

    tokenizer: Tokenizer
    order: int
    sentence_markers: bool = True
    skip_unknown: bool = False
    length: Annotated[int, Meta(gt=0)] | None = None
    """Only this many characters are read."""
    splits_unspaced: bool = False
    """Whether each character of a script without spaces, such as Chinese, is a word."""

    def learn(self, texts: Sequence[str], vocabulary: Vocabulary) -> Ints:
        """Return the texts as a stream of ids, adding their words to `vocabulary`."""
        streams = (vocabulary.add(block) for block in self._prepared(texts))
        return self._joined([mark_sentences(each, self.sentence_markers) for each in streams])

    def encode(self, texts: Sequence[str], vocabulary: Vocabulary) -> Ints:
        blocks = self._prepared(texts)
        return self._joined([vocabulary.encode(each, self.sentence_markers) for each in blocks])

    def spelled(self, ids: Ints, vocabulary: Vocabulary) -> str:
        text = self.tokenizer.join(vocabulary[word] for word in ids)
        return _GAP.sub("", text) if self.splits_unspaced else text

    def _prepared(self, texts: Sequence[str]) -> Iterator[bytes]:
        texts = [text[: self.length] for text in texts] if self.length else texts
        texts = list(map(_spaced_out, texts)) if self.splits_unspaced else texts
        return (self.tokenizer.prepare_sentences(texts[part]) for part in batches(texts))

    def _joined(self, streams: list[Ints]) -> Ints:
        ids = streams[0] if len(streams) == 1 else np.concatenate([np.zeros(0, np.int32), *streams])
        return ids[ids != UNKNOWN] if self.skip_unknown else ids


def batches(texts: Sequence[str], classes: int = 0) -> list[slice]:
    """Cut texts into runs whose work stays in the cache, counting their scores too."""
    overhead = max(200, classes)
    if len(texts) * overhead <= _BATCH_LENGTH - sum(map(len, texts)):
        return [slice(0, len(texts))] if texts else []
    ends = offsets([len(text) + overhead for text in texts])[:-1] // _BATCH_LENGTH
    firsts = np.unique(ends, return_index=True)[1].tolist()
    return [slice(*pair) for pair in pairwise([*firsts, len(texts)])]


def _spaced_out(text: str) -> str:
    return text if text.isascii() else " ".join(filter(None, _CHARACTER.split(text)))
