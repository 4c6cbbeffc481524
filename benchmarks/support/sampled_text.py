"""Make a corpus of any size from a smaller real one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lmapps.lm.training import Training
from lmapps.support.arrays import offsets, ranges
from lmapps.text.vocabulary import END, START

STAY, NOVEL = 0.4, 0.02
_WALKERS, _STEPS = 5000, 200


def write_sampled(prose: Sequence[Path], words: int, path: Path) -> None:
    """Walk through the prose, often jumping to another occurrence of the current word.

    A few words get a number with Zipf's distribution, so that the vocabulary keeps growing.
    """
    vocabulary, ids = Training(normalize="none").read_text(prose)
    ids, random = ids[ids != START], np.random.default_rng(0)
    by_word, firsts = ids.argsort(kind="stable"), offsets(np.bincount(ids))
    spelled = ["\n" if at == END else word.strip("<>") + " " for at, word in enumerate(vocabulary)]
    spelled = [each.encode() for each in spelled + [f"x{n} " for n in range(2_000_000)]]
    letters, edges = np.frombuffer(b"".join(spelled), np.uint8), offsets(list(map(len, spelled)))
    with path.open("wb") as file:
        while words > 0:
            places, steps = random.choice(np.flatnonzero(ids == END), _WALKERS), []
            for _ in range(_STEPS):
                jumps = by_word[random.integers(firsts[ids[places]], firsts[ids[places] + 1])]
                places = (np.where(random.random(_WALKERS) < STAY, places, jumps) + 1) % len(ids)
                steps.append(ids[places])
            block = np.array([*steps, np.full(_WALKERS, END)]).T.ravel()
            novel = np.flatnonzero((random.random(len(block)) < NOVEL) & (block != END))
            block[novel] = len(vocabulary) + (2_000_000 ** random.random(len(novel))).astype(int)
            block = np.append(block[np.cumsum(block != END) <= words], END)
            file.write(letters[ranges(edges[block], edges[block + 1] - edges[block])].data)
            words -= np.count_nonzero(block != END)
