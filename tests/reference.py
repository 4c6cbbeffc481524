"""Slow, plain versions of the formulas, for the fast code to agree with."""

from collections import Counter, defaultdict
from functools import cache


def count(lines, order, markers=True):
    counts = Counter()
    for line in lines:
        words = ["<s>", *line.split(), "</s>"] if markers else line.split()
        for length in range(1, order + 1):
            counts.update(tuple(words[at : at + length]) for at in range(len(words) - length + 1))
    return counts


def backoff_score(entries, context, word):
    """Score by the ARPA rule, from {n-gram: (log probability, backoff)}."""
    if (*context, word) in entries:
        return entries[(*context, word)][0]
    return entries.get(context, (0, 0))[1] + backoff_score(entries, context[1:], word)


def model(lines, order, smoothing, lambdas=None):
    """Return P(word, context) for a smoother, with sentence markers."""
    counts = count(lines, order)
    del counts["<s>",]
    vocabulary = [ngram[0] for ngram in counts if len(ngram) == 1] + ["<unk>"]
    if smoothing.startswith("kneser-ney"):
        predecessors = Counter(ngram[1:] for ngram in counts)
        for ngram in counts:
            if len(ngram) < order and ngram[0] != "<s>":
                counts[ngram] = predecessors[ngram]
    after = defaultdict(dict)
    for ngram, times in counts.items():
        after[ngram[:-1]][ngram[-1]] = times
    frequencies = Counter((len(ngram), times) for ngram, times in counts.items())

    def discount(length, r):
        n = [frequencies[length, times] for times in range(8)]
        if smoothing == "katz":
            if r > 5:
                return 0
            common = 6 * n[6] / n[1] if n[1] else 1
            ratio = ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common) if common != 1 else 0
            return r * (1 - ratio) if 0 < ratio < 1 else 0.5
        if smoothing != "kneser-ney":
            return n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5
        if all(n[1:4]):
            y = n[1] / (n[1] + 2 * n[2])
            three = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(three) > 0:
                return three[min(r, 3) - 1]
        return min(r, 3) / 2

    @cache
    def probability(word, context):
        seen = after.get(context, {})
        total, c = sum(seen.values()), seen.get(word, 0)
        if smoothing == "laplace":
            return (c + 1) / (total + len(vocabulary))

        def lower(other):
            return probability(other, context[1:]) if context else 1 / len(vocabulary)

        if not seen:
            return lower(word)
        if smoothing == "mle":
            return c / total
        if smoothing == "witten-bell":
            return (c + len(seen) * lower(word)) / (total + len(seen))
        if smoothing == "interpolated":
            weight = lambdas[len(context)] / (1 - sum(lambdas[len(context) + 1 :]))
            return weight * c / total + (1 - weight) * lower(word)
        kept = {other: r - discount(len(context) + 1, r) for other, r in seen.items()}
        if smoothing in ("absolute", "kneser-ney"):
            return kept.get(word, 0) / total + (1 - sum(kept.values()) / total) * lower(word)
        total += sum(kept.values()) == total
        if c:
            return kept[word] / total
        return (1 - sum(kept.values()) / total) * lower(word) / (1 - sum(map(lower, seen)))

    return probability
