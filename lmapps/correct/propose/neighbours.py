"""What each listed word may have been written for. Listed words recur, so this is kept."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from lmapps.correct.propose.lexicon import Partner, Trait
from lmapps.correct.propose.search import Effort, Searcher
from lmapps.english import FOLDER
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Ints, offsets, ranges
from lmapps.support.output import PathLike
from lmapps.text.vocabulary import NO_WORD

KIND = "spelling neighbours"
RECORD = np.dtype([("words", np.int32, 2), ("cost", np.float32), ("kind", np.int32)])
PARTNER_COSTS = np.array([np.inf, 2.0, 1.0, 1.2], np.float32)  # by kind


class Neighbours:
    def __init__(
        self, searcher: Searcher, effort: Effort, ready: Mapping[str, Array] | None = None
    ) -> None:
        """`ready` is what `save` wrote for the same lexicon, channel and effort."""
        self.searcher, self.effort, self.ready = searcher, effort, ready
        self._kept: dict[int, bytes] = {}  # threads can only write equal values

    def of(self, words: Ints) -> tuple[Array, Ints]:
        """Return the words' records end to end, and how many each has."""
        new = np.array([word for word in words.tolist() if word not in self._kept], np.int32)
        if self.ready is not None:
            shipped, firsts = self.ready["words"], self.ready["firsts"]
            places = shipped.searchsorted(new).clip(max=len(shipped) - 1)
            is_ready = shipped[places] == new
            places, data = places[is_ready], self.ready["records"].data
            self._keep(new[is_ready], data, firsts[places], firsts[places + 1])
            new = new[~is_ready]
        if len(new):
            table, owners = self._found(new)
            edges = (owners.searchsorted(new, side) for side in ("left", "right"))
            self._keep(new, table.view(np.uint8).data, *edges)
        records = [self._kept[word] for word in words.tolist()]
        sizes = np.array(list(map(len, records)), np.int64) // RECORD.itemsize
        return np.frombuffer(b"".join(records), RECORD), sizes

    def save(self, words: Ints, path: PathLike) -> None:
        """Write the records of these words, which are in ascending order."""
        table, sizes = self.of(words)
        arrays = {"words": words.astype(np.int32), "firsts": offsets(sizes).astype(np.int32)}
        Archive(KIND, {}, arrays | {"records": table.view(np.uint8)}).save(path)

    def _keep(self, words: Ints, data: memoryview, starts: Ints, ends: Ints) -> None:
        size = RECORD.itemsize
        for word, start, end in zip(words.tolist(), starts.tolist(), ends.tolist(), strict=True):
            self._kept[word] = bytes(data[start * size : end * size])

    def _found(self, words: Ints) -> tuple[Array, Ints]:
        """Return the near spellings and the partners of these words, and whose each one is."""
        lexicon = self.searcher.lexicon
        near = self.searcher.search([lexicon.vocabulary[at] for at in words.tolist()], self.effort)
        origins, ranks = np.nonzero(near.words[:, :, 0] != NO_WORD)
        counts = lexicon.first_partner[words + 1] - lexicon.first_partner[words]
        partners = ranges(lexicon.first_partner[words], counts)
        kinds = lexicon.partner_kinds[partners]
        table = np.zeros(len(origins) + len(partners), RECORD)
        owners = np.append(words[origins], np.repeat(words, counts))
        table["words"] = NO_WORD
        table["words"][: len(origins)] = near.words[origins, ranks]
        table["words"][len(origins) :, 0] = lexicon.partners[partners]
        table["kind"][len(origins) :] = kinds
        table["cost"] = np.append(near.costs[origins, ranks], PARTNER_COSTS[kinds])

        # A partner that the search found too appears once, at the lower cost.
        order = np.lexsort((-table["kind"], *table["words"].T, owners))
        table, owners = table[order], owners[order]
        is_twin = (np.diff(owners) == 0) & (np.diff(table["words"], axis=0) == 0).all(axis=1)
        table["cost"][:-1][is_twin] = np.minimum(table["cost"][:-1], table["cost"][1:])[is_twin]
        keep = (table["words"][:, 0] != owners) | (table["words"][:, 1] != NO_WORD)
        keep[1:] &= ~is_twin
        is_regional = lexicon.traits[owners] & Trait.REGIONAL > 0
        keep &= ~is_regional | (table["kind"] == Partner.OFTEN_CONFUSED)
        return table[keep], owners[keep]


@cache
def english_neighbours() -> Mapping[str, Array]:
    """For the commoner words of the built-in lexicon, under the built-in typing channel."""
    return Archive.open(FOLDER / "typing.neighbours", KIND).arrays
