"""The perplexity of documents, and the SentencePiece tokenizer."""

import json
import pickle
import random
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from benchmarks.filtering.ranking import areas, joined, junk_makers
from lmapps import DocumentScorer, InputError, LanguageModelClassifier, NgramModel, load, mix
from lmapps.text.files import TextFile
from lmapps.text.normalizers import as_ccnet
from lmapps.text.tokenizers import SPLITTERS
from lmapps.text.words import find_words, spell_out, spell_out_lowered

EXAMPLE = Path(__file__).parents[1] / "lmapps/evaluation/example"
TRAIN, TEST = (
    [line for line in TextFile(EXAMPLE / f"{part}.txt.gz").lines() if line]
    for part in ("train", "test")
)
FOREIGN = [
    ["Der Zug kam am Abend zu spät in der kleinen Stadt an, und niemand wartete auf ihn."],
    ["Le marché ouvre tous les matins, mais il n'y a plus de poisson après midi."],
    ["Вчера мы долго гуляли по парку и говорили о погоде."],
]
ODD = ["", " \n", "!?", "A", "The  end.\n", "\nOne. Two\n\nthree 3,000", "Café e\u0301 日本", "<s>"]


@pytest.fixture(scope="module")
def arpa(tmp_path_factory):
    path = tmp_path_factory.mktemp("filter") / "m.arpa"
    NgramModel.train(TRAIN, tokenizer="wordpunct").save(path)
    return path


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    library, prefix = pytest.importorskip("sentencepiece"), tmp_path_factory.mktemp("sp") / "sp"
    for name, size in ((prefix, 300), (f"{prefix}-other", 200)):
        library.SentencePieceTrainer.train(
            sentence_iterator=iter(TRAIN[:300]), model_prefix=name, vocab_size=size, minloglevel=2
        )
    return f"{prefix}.model"


@pytest.mark.parametrize("kind", ["built-in", "own", "arpa"])
def test_junk_ranks_below_prose(kind, arpa):
    model = NgramModel.train(TRAIN) if kind == "own" else arpa if kind == "arpa" else "english"
    good = list(joined(TEST, 80))[:60]
    makers = junk_makers(FOREIGN, seed=2)
    junk = {name: [make(text.split()) for text in good] for name, make in makers.items()}
    assert min(areas(DocumentScorer(model), good, junk)) >= 0.98


def test_longer_spellings_cost_more_and_plain_prose_pays_nothing():
    scorer, text = DocumentScorer(), "We went to the station, and waited for the train."
    assert scorer.perplexity(text) == pytest.approx(load("english").perplexity(text))
    assert scorer.perplexity(text.replace(" ", "\xa0")) == scorer.perplexity(text)
    for cheap, dear in (("12", "129384"), ("blorning", "xqzjkvbw")):
        low, high = scorer.perplexities([f"{text} It was {word} then." for word in (cheap, dear)])
        assert low < high


@pytest.mark.parametrize("measure", ["charged", "plain"])
@pytest.mark.parametrize("tokenizer", SPLITTERS)
def test_a_score_does_not_depend_on_its_neighbours(tokenizer, measure):
    model = NgramModel.train(TRAIN[:30], tokenizer=tokenizer, sentence_markers=tokenizer != "tweet")
    scorer = DocumentScorer(model, measure)
    texts = random.Random(0).choices([*ODD, *TEST[:5], "half \ud83d"], k=60)
    together = scorer.perplexities(texts)
    np.testing.assert_array_equal(together, [scorer.perplexity(text) for text in texts])
    assert np.isnan(together[texts.index("")])
    if measure == "plain":
        assert scorer.perplexity(TEST[0]) == pytest.approx(model.perplexity(TEST[0]))


def test_a_document_without_words_is_never_best():
    scorer = DocumentScorer()
    assert np.isnan(scorer.perplexities(["", " \n\t"])).all()
    assert scorer.perplexities([".", "……", "。。", "★ ★", "🙂", "7", "z" * 500_000]).min() > 1e4


def test_an_impossible_ngram_is_only_dear():
    model = NgramModel.train(TRAIN[:30], smoothing="mle")
    assert DocumentScorer(model, "plain").perplexity(TEST[0]) == np.inf
    assert np.isfinite(DocumentScorer(model).perplexity(TEST[0]))


def test_an_arpa_model_finds_words_behind_capitals_and_punctuation(arpa):
    scorer, start = DocumentScorer(arpa), "it was the first time that "
    assert scorer.perplexity(start + "“He (had) come.”") == scorer.perplexity(start + "he had come")


def kenlm_perplexity(model, lines):
    tokens = sum(len(line.split()) + 1 for line in lines)
    return 10 ** (-sum(map(model.score, lines)) / tokens)


def test_plain_is_what_a_kenlm_loop_gives(arpa):
    peer = pytest.importorskip("kenlm").Model(str(arpa))
    texts = [*TEST[:20], "\n".join(TEST[:3]), "a\n\nb <unk>\tc\r\n"]
    expected = [kenlm_perplexity(peer, text.split("\n")) for text in texts]
    assert DocumentScorer(arpa, "plain").perplexities(texts) == pytest.approx(expected, rel=1e-4)


def test_ccnets_normalizing():
    assert as_ccnet(" Él PAGÓ 12.5％—«ok»…\nnext\tone１\x85 ") == 'el pago 00.0% - "ok"...nextone0'


def test_ccnet_is_sentencepiece_with_kenlm(cli, pieces):
    kenlm = pytest.importorskip("kenlm")
    processor = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=pieces)
    texts = [*TEST[:20], "\n".join(TEST[:3]), " Naïve “café”—1,984\tyears… 日本 "]

    def normalized(text):
        text = unicodedata.normalize("NFD", text.strip().lower())
        text = re.sub(r"\d", "0", "".join(c for c in text if unicodedata.category(c) != "Mn"))
        text = re.sub("[“”]", '"', text).replace("—", " - ").replace("…", "...").replace("’", "'")
        return re.sub("[\0-\x1f\x7f-\x9f]", "", text)

    tokenizer = "--tokenizer", f"sentencepiece:{pieces}"
    for name in ("m.arpa", "m.lm"):
        cli("train", "-", "-o", name, *tokenizer, "--normalize", "ccnet", stdin="\n".join(TRAIN))
    peer = kenlm.Model("m.arpa")
    lines = (" ".join(processor.encode_as_pieces(normalized(text))) for text in texts)
    expected = [round(kenlm_perplexity(peer, [line]), 1) for line in lines]
    records = "\n".join(json.dumps({"text": text}) for text in [*texts, "\n"])
    for model in (["m.arpa", *tokenizer], ["m.lm"]):
        out = cli("filter", "-", "--ccnet", "--model", *model, stdin=records).out
        *found, empty = [json.loads(line)["perplexity"] for line in out.splitlines()]
        assert found == pytest.approx(expected, abs=0.11) and empty is None
        assert found == [round(each, 1) for each in found]


def test_what_is_saved_carries_its_pieces(pieces, tmp_path):
    (copy := tmp_path / "sp.model").write_bytes(Path(pieces).read_bytes())
    model = NgramModel.train(TRAIN[:99], tokenizer=f"sentencepiece:{copy}")
    model.save(tmp_path / "m")
    classifier = LanguageModelClassifier(tokenizer=f"sentencepiece:{copy}").fit(TEST[:4], [*"abab"])
    classifier.save(tmp_path / "c")
    copy.unlink()
    for again in (load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert again.score(TEST[0]) == model.score(TEST[0])
        assert again.description() == model.description() and len(str(again.description())) < 300
    again = LanguageModelClassifier.load(tmp_path / "c")
    assert (again.predict_proba(TEST[:9]) == classifier.predict_proba(TEST[:9])).all()
    assert model.tokenizer.join(model.tokenizer.tokens("It was late.")) == "It was late."

    other = "sentencepiece:" + pieces.replace(".model", "-other.model")
    assert load(tmp_path / "m", f"sentencepiece:{pieces}").tokenizer == model.tokenizer
    with pytest.raises(InputError, match="own tokenizer"):
        load(tmp_path / "m", other)
    with pytest.raises(InputError, match="share a tokenizer"):
        mix([model, NgramModel.train(TRAIN[:9], tokenizer=other)], weights=[1, 1])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sentencepiece", "sentencepiece:FILE"),
        ("sentencepiece:absent", "absent: No such file"),
        ("sentencepiece:text", "text: not a SentencePiece model"),
        ("sentencepiece:empty", "empty: not a SentencePiece model"),
    ],
)
def test_a_bad_tokenizer_is_reported(cli, pieces, name, cause):
    Path("text").write_text("some words")
    Path("empty").touch()
    outcome = cli("train", "text", "-o", "m", "--tokenizer", name)
    assert outcome.status == 2 and cause in outcome.err


@pytest.mark.parametrize("text", ["", "Éa ẞ Ⱥ Ⅷ K Жук 日本 Ｑ 12", "ΟΔΟΣ ΣΟΥ", "İzmir", "A 𐐀"])
def test_the_quick_lower_case_is_pythons(text):
    words = find_words(text)
    assert spell_out_lowered(words) == spell_out(words).lower().encode()
