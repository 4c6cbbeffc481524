"""The public calls, each timed in a process that has loaded everything.

A call is made twice and the quicker counts, so NLTK's tokenizers have met all the words before.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import kenlm
import nltk.tokenize
import numpy as np
from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline

import lmapps
import lmapps.kenlm
from benchmarks.everything.commands import made
from benchmarks.everything.inputs import LABELS
from benchmarks.peers.classifiers import PEERS
from benchmarks.peers.kenlm_loop import best_by_kenlm
from benchmarks.rerank_speed import best_texts
from lmapps import LanguageModelClassifier, NgramModel, SpellCorrector
from lmapps.text.tokenizers import Tokenizer

_BATCH, _CHUNK = 100, 25  # texts, frames


def _lines(name: str) -> list[str]:
    return Path(name).read_text("utf-8").splitlines()


def _opened_by_kenlm() -> kenlm.Model:
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(made("m.arpa"), quiet)


class Given:
    """What the calls take. Each part is made when first used."""

    lines = cached_property(lambda _: _lines("text.txt"))
    prose = cached_property(lambda _: _lines("prose.txt"))
    typed = cached_property(lambda _: _lines("typed.txt"))
    tenth = cached_property(lambda _: _lines("tenth.txt"))
    few = cached_property(lambda it: it.typed[: max(len(it.typed) // 100, 1)])
    prepared = cached_property(lambda it: [line.lower()[:-1] for line in it.lines])
    words = cached_property(lambda it: " ".join(it.prepared).split())
    labels = cached_property(lambda it: [len(line) % 5 for line in it.lines])
    logits = cached_property(lambda _: list(map(np.load, sorted(Path("logits").iterdir()))))
    pages = cached_property(lambda _: [page.read_text("utf-8") for page in Path("pages").iterdir()])
    model = cached_property(lambda _: lmapps.load(made("m.lm")))
    neural = cached_property(lambda _: lmapps.load(made("n.lm")))
    arpa = cached_property(lambda _: lmapps.load(made("m.arpa")))
    kenlm = cached_property(lambda _: _opened_by_kenlm())
    stand_in = cached_property(lambda _: lmapps.kenlm.Model(made("m.arpa")))
    corrector = cached_property(lambda _: SpellCorrector())
    reranker = cached_property(lambda it: lmapps.Reranker(it.arpa))
    decoder = cached_property(lambda _: lmapps.CtcDecoder(LABELS))
    scorer = cached_property(lambda _: lmapps.DocumentScorer())
    classifier = cached_property(lambda _: LanguageModelClassifier.load(made("m.classifier")))
    svm = cached_property(lambda it: PEERS["character SVM"]().fit(it.tenth, it.labels_of_tenth))
    labels_of_tenth = cached_property(lambda it: it.labels[: len(it.tenth)])


Work = Callable[[Given], object]


class Call(NamedTuple):
    work: Work
    peer: str = ""
    peers_work: Work | None = None


def _nltk_training(it: Given) -> None:
    sentences = [line.split() for line in it.tenth]
    KneserNeyInterpolated(3).fit(*padded_everygram_pipeline(3, sentences))


def _kenlm_scoring(it: Given) -> list[float]:
    return list(map(it.kenlm.score, it.prepared))


def _word_by_word(module: Any, model: Any, words: list[str]) -> None:
    before, after = module.State(), module.State()
    for word in words:
        model.BaseScore(before, word, after)
        before, after = after, before


def _tokenizing(name: str, normalize: str = "lower") -> Work:
    return lambda it: list(Tokenizer(name, normalize).prepare(it.prose))


def _by_nltk(name: str, class_name: str) -> Call:
    tokenize = getattr(nltk.tokenize, class_name)().tokenize
    return Call(_tokenizing(name), "NLTK", lambda it: list(map(tokenize, it.prose)))


def _streaming(it: Given) -> None:
    """One long recording, whose text is read after every half second."""
    stream, frames = it.decoder.stream(), np.concatenate(it.logits)
    for first in range(0, len(frames), _CHUNK):
        stream.feed(frames[first : first + _CHUNK])
        stream.text  # noqa: B018
    stream.finish()


def _batch_by_batch(smoothing: str | None) -> Work:
    def work(it: Given) -> None:
        classifier = LanguageModelClassifier(smoothing=smoothing)
        for first in range(0, len(it.tenth), _BATCH):
            batch = it.lines[first : first + _BATCH], it.labels[first : first + _BATCH]
            classifier.partial_fit(*batch, range(5)).score(*batch)

    return work


def _of_tenth(method: str) -> Work:
    return lambda it: getattr(LanguageModelClassifier(), method)(it.tenth, it.labels_of_tenth)


CALLS = {
    "NgramModel.train": Call(lambda it: NgramModel.train(it.lines)),
    "NgramModel.train, a tenth": Call(
        lambda it: NgramModel.train(it.tenth), "nltk.lm", _nltk_training
    ),
    "tokenizer words": Call(_tokenizing("words")),
    "tokenizer char": Call(_tokenizing("char")),
    "tokenizer treebank": _by_nltk("treebank", "TreebankWordTokenizer"),
    "tokenizer wordpunct": _by_nltk("wordpunct", "WordPunctTokenizer"),
    "tokenizer tweet": _by_nltk("tweet", "TweetTokenizer"),
    "tokenizer words, with stems": Call(_tokenizing("words", "stem")),
    "tokenizer whitespace, with ccnet": Call(_tokenizing("whitespace", "ccnet")),
    "save": Call(lambda it: it.model.save("copy.lm")),
    "load": Call(lambda _: lmapps.load(made("m.lm"))),
    "load, ARPA": Call(
        lambda _: lmapps.load(made("m.arpa")), "kenlm", lambda _: _opened_by_kenlm()
    ),
    "build_index": Call(lambda _: lmapps.load(made("m.lm")).build_index()),
    "score_batch": Call(lambda it: it.arpa.score_batch(it.prepared), "kenlm", _kenlm_scoring),
    "score": Call(lambda it: list(map(it.arpa.score, it.prepared)), "kenlm", _kenlm_scoring),
    "perplexity": Call(lambda it: it.arpa.perplexity(it.prepared), "kenlm", _kenlm_scoring),
    "score_words": Call(
        lambda it: list(map(it.arpa.score_words, it.prepared)),
        "kenlm",
        lambda it: [list(it.kenlm.full_scores(line)) for line in it.prepared],
    ),
    "probability": Call(lambda it: [it.model.probability("the", line) for line in it.lines]),
    "predict, a hundredth": Call(lambda it: list(map(it.model.predict, it.few))),
    "generate, a hundredth": Call(lambda it: list(map(it.model.generate, range(len(it.few))))),
    "mix": Call(lambda it: lmapps.mix([it.model, lmapps.load(made("m5.lm"))], it.typed)),
    "CacheModel.perplexity": Call(
        lambda it: lmapps.CacheModel(it.model, it.few).perplexity(it.lines)
    ),
    "NeuralModel.score_batch, a hundredth": Call(lambda it: it.neural.score_batch(it.few)),
    "NeuralModel.neighbours": Call(lambda it: it.neural.neighbours("the")),
    "kenlm.Model.score": Call(
        lambda it: list(map(it.stand_in.score, it.prepared)), "kenlm", _kenlm_scoring
    ),
    "kenlm.Model.full_scores": Call(
        lambda it: [list(it.stand_in.full_scores(line)) for line in it.prepared],
        "kenlm",
        lambda it: [list(it.kenlm.full_scores(line)) for line in it.prepared],
    ),
    "kenlm.Model.BaseScore": Call(
        lambda it: _word_by_word(lmapps.kenlm, it.stand_in, it.words),
        "kenlm",
        lambda it: _word_by_word(kenlm, it.kenlm, it.words),
    ),
    "DocumentScorer.perplexities": Call(lambda it: it.scorer.perplexities(it.lines)),
    "DocumentScorer.perplexity, a tenth": Call(
        lambda it: list(map(it.scorer.perplexity, it.tenth))
    ),
    "filter_documents": Call(
        lambda _: lmapps.filter_documents("labelled.jsonl", "kept.jsonl", keep=0.5)
    ),
    "SpellCorrector.correct, a tenth": Call(
        lambda it: SpellCorrector().correct("\n".join(it.tenth))
    ),
    "SpellCorrector.corrections, a hundredth by lines": Call(
        lambda it: list(map(it.corrector.corrections, it.few))
    ),
    "SpellCorrector.correct_all, a hundredth by lines, OCR": Call(
        lambda it: list(SpellCorrector(channel="ocr").correct_all(it.few))
    ),
    "Reranker.rankings": Call(
        lambda it: best_texts(it.reranker, Path("lists.jsonl")),
        "kenlm",
        lambda it: best_by_kenlm(it.kenlm, Path("lists.jsonl")),
    ),
    "Reranker.rerank, a hundredth": Call(
        lambda it: [it.reranker.rerank([line] * 5) for line in it.few]
    ),
    "Reranker.vote, a hundredth": Call(
        lambda it: [it.reranker.vote([line] * 5) for line in it.few]
    ),
    "Reranker.read_pages": Call(lambda it: list(lmapps.Reranker().read_pages(it.pages))),
    "CtcDecoder.decode": Call(lambda it: list(map(it.decoder.decode, it.logits))),
    "CtcDecoder.decode_batch, with hot words": Call(
        lambda it: it.decoder.decode_batch(
            it.logits, hotwords=Path("said.txt").read_text().split()[::20]
        )
    ),
    "CtcDecoder.decode_beams": Call(lambda it: list(map(it.decoder.decode_beams, it.logits))),
    "CtcDecoder.stream": Call(_streaming),
    "classifier fit, a tenth": Call(
        _of_tenth("fit"), "SVM", lambda it: it.svm.fit(it.tenth, it.labels_of_tenth)
    ),
    "classifier fit_transform, a tenth": Call(_of_tenth("fit_transform")),
    "classifier partial_fit and score, a tenth": Call(_batch_by_batch(None)),
    "classifier partial_fit and score, a tenth, textbook": Call(_batch_by_batch("kneser-ney")),
    "classifier predict, a tenth": Call(
        lambda it: it.classifier.predict(it.tenth), "SVM", lambda it: it.svm.predict(it.tenth)
    ),
    "classifier transform": Call(lambda it: it.classifier.transform(it.typed)),
    "classifier explain, a hundredth": Call(lambda it: list(map(it.classifier.explain, it.few))),
}
