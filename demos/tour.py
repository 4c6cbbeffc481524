"""A walk through n-gram language models, from counting words to three applications.

Run it with `python demos/tour.py`, and read it alongside what it prints.
"""

import textwrap

from lmapps import LanguageModelClassifier, NgramModel, Reranker, SpellCorrector
from lmapps.console import show_table
from lmapps.evaluation.config import EXAMPLE
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.statistics import CorpusStatistics
from lmapps.text.files import TextFile
from lmapps.text.tokenizers import Tokenizer

# Three novels: two by Austen and one by Twain. TEST is from later chapters than TRAIN.
TRAIN, TEST = EXAMPLE.with_name("train.txt.gz"), EXAMPLE.with_name("test.txt.gz")


def lesson(title: str, text: str) -> None:
    print(f"\n## {title}\n\n{textwrap.fill(' '.join(text.split()), 90)}\n")


def tokens_and_types(corpus: CorpusStatistics) -> None:
    lesson(
        "Tokens and types",
        """A token is one occurrence of a word, and a type is the word itself. How many there are
        depends on what is called a word, and on which forms are taken to be the same.""",
    )
    for name in ("whitespace", "treebank", "words"):
        print(f"{name:>10}:", Tokenizer.named(name).tokens("Tom didn't fall 40 feet."))
    stems = corpus.types_under("stem")
    print(
        f"\nThe novels have {corpus.tokens:,} tokens, {corpus.types:,} types and {stems:,} stems."
    )


def zipfs_law(corpus: CorpusStatistics) -> None:
    lesson(
        "Zipf's law",
        """A word's frequency is roughly inverse to its rank, so their product changes little
        while the frequency falls a thousandfold. A few words are very common and most are rare.""",
    )
    ranked = corpus.commonest(1000)
    rows = [(*ranked[rank - 1], rank, rank * ranked[rank - 1][1]) for rank in (1, 10, 100, 1000)]
    show_table([("word", "frequency", "rank", "product"), *rows])
    if fit := corpus.zipf():
        print(f"\nThe fitted exponent is {fit.exponent:.2f}; the law says 1.")


def sparsity(corpus: CorpusStatistics) -> None:
    lesson(
        "Sparsity",
        """An n-gram model predicts a word from the n - 1 before it. The longer the n-gram, the
        more it says, and the less likely it is that the training text has it at all.""",
    )
    rows = [
        (each.order, each.types, each.counts_of_counts[0], f"{each.unseen:.0%}")
        for each in corpus.sparsity(TEST)
    ]
    show_table([("n", "distinct n-grams", "seen once", "unseen in new text"), *rows])


def smoothing() -> None:
    lesson(
        "Smoothing",
        """Relative frequencies (mle) call every unseen n-gram impossible. A smoother moves some
        probability from the seen to the unseen. "Young lady" is in the novels; "young house"
        and "young spite" are not. Spite is no rare word, but it nearly always follows "in", which
        Kneser-Ney alone takes into account. The formulas are in docs/models.md.""",
    )
    words = ("lady", "house", "spite")
    rows = [("P(word | young)", *words)]
    for name in SMOOTHERS:
        model = NgramModel.train(TRAIN, order=2, smoothing=name)
        rows.append((name, *(f"{model.probability(word, 'young'):.6f}" for word in words)))
    show_table(rows)


def perplexity() -> None:
    lesson(
        "Perplexity",
        """Perplexity is 1 / P(text), per token: the number of equally likely words that would be
        as hard to choose among. It is measured on text that the model has not seen, and compared
        only under one vocabulary. With poor smoothing, more context makes a model worse.""",
    )
    rows: list[tuple[object, ...]] = [("smoothing", "unigram", "bigram", "trigram")]
    for name in SMOOTHERS:
        models = (NgramModel.train(TRAIN, order, name, min_count=2) for order in (1, 2, 3))
        rows.append((name, *(model.evaluate(TEST).perplexity for model in models)))
    show_table(rows)


def generation() -> None:
    lesson(
        "Generation",
        """Drawing each word from the model shows what it knows. The text grows more fluent with
        the order, until a model of a small corpus can only recite it.""",
    )
    for order in (1, 2, 3, 5):
        model = NgramModel.train(TRAIN, order, "mle")
        print(f"{order}-gram: {model.generate(seed=3, prompt='she', max_words=14)}")


def spelling() -> None:
    lesson(
        "Spelling correction",
        """The noisy channel: choose the text that maximises P(typed | text) P(text). The first
        factor knows about typing. The second, the language model, catches even real words.""",
    )
    typed = "I got a letter form my frend."
    english = NgramModel.english()
    for phrase in ("a letter form my", "a letter from my"):
        print(f"log10 P({phrase}) = {english.score(phrase):.1f}")
    print(f"{typed} -> {SpellCorrector().correct(typed)}")


def reranking() -> None:
    lesson(
        "Reranking",
        """The same rule, with a recogniser as the channel. Its scores say what the sound was like,
        and the language model's what people say.""",
    )
    ranked = Reranker().rerank([("eye eight uh jerry", -10.0), ("i ate a cherry", -10.5)])
    rows = [(each.text, each.score, each.lm_score, each.total) for each in ranked]
    show_table([("hypothesis", "recogniser", "model", "weighted total"), *rows])


def classification() -> None:
    lesson(
        "Classification",
        """Train a model for each class, and choose the class that maximises P(text | class)
        P(class). With unigrams, that is naive Bayes. Here the classes are the three books.""",
    )
    classifier = LanguageModelClassifier(order=1, smoothing="laplace").fit(
        *sentences_by_book("train")
    )
    print(f"Accuracy on new sentences: {classifier.score(*sentences_by_book('test')):.0%}")
    for text in ("The boys found the cave.", "Her brother had no engagement in Bath."):
        print(f"{text} -> {classifier.predict([text])[0]}")
    print("\nDoes lower perplexity do better at these three tasks? Run `lmapps evaluate` to see.")


def sentences_by_book(part: str) -> tuple[list[str], list[str]]:
    file = TextFile(EXAMPLE.with_name(f"books.{part}.jsonl.gz"))
    records = [record for _, record in file.records()]
    return [each["text"] for each in records], [each["label"] for each in records]


statistics = CorpusStatistics(TRAIN, 4, "words")
tokens_and_types(statistics)
zipfs_law(statistics)
sparsity(statistics)
smoothing()
perplexity()
generation()
spelling()
reranking()
classification()
