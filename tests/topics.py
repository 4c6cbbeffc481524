"""Generated texts in classes, for the classifier's tests."""

import random

NAIVE_BAYES = {"order": 1, "smoothing": "laplace", "sentence_markers": False, "skip_unknown": True}


def topics(seed, count=300, classes=3):
    """Return texts of common words, with a few that lean towards their class."""
    rng, labels = random.Random(seed), [f"c{number % classes}" for number in range(count)]

    def word(label):
        leaning = label if rng.random() < 0.75 else rng.choice(labels)
        return f"{leaning}x{rng.randrange(6)}" if rng.random() < 0.4 else f"w{rng.randrange(30)}"

    return [" ".join(word(label) for _ in range(rng.randint(3, 12))) for label in labels], labels


TEXTS, LABELS = topics(0)
NEW, NEW_LABELS = topics(1)


def tagged(seed, count=200):
    """Return texts that each have any of three labels, and their indicator matrix."""
    rng = random.Random(seed)
    flags = [[int(rng.random() < share) for share in (0.5, 0.3, 0.2)] for _ in range(count)]

    def text(row):
        words = [f"w{rng.randrange(30)}" for _ in range(4)]
        words += [f"c{at}x{rng.randrange(3)}" for at, flag in enumerate(row) if flag]
        return " ".join(rng.sample(words, len(words)))

    return list(map(text, flags)), flags
