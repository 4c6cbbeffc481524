"""Made-up output of a CTC speech model."""

import re
from string import ascii_uppercase

import numpy as np

LABELS = ["<pad>", "<s>", "</s>", "<unk>", "|", *ascii_uppercase, "'"]
SAID = "I ATE A CHERRY"


def heard(text, labels=LABELS, blank=0, width=None):
    """Return probabilities with a frame for each label and a blank. `a/b` is a doubt, a leading."""
    tokens = text if isinstance(text, list) else split(text.replace(" ", "|"))
    frames = np.full((2 * len(tokens), width or len(labels)), 1e-7)
    frames[1::2, blank] = 1
    for at, token in enumerate(tokens):
        for label, chance in zip(re.split("(?<!<)/", token), (1, 0.3), strict=False):
            frames[2 * at, blank if label == "_" else labels.index(label)] = chance
    return frames / frames.sum(axis=1, keepdims=True)


def split(text):
    tokens = []
    for character in text:
        if character == "/" or (tokens and tokens[-1].endswith("/")):
            tokens[-1] += character
        else:
            tokens.append(character)
    return tokens


DOUBTFUL = heard("I ATE A CHERRI/Y")
GERMAN = "WIR HABEN GESTERN EINEN KLEINEN HUND/T IM GARTEN GEFUNDEN/_ "
