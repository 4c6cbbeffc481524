"""CtcDecoder, as Python calls it."""

import json
import multiprocessing
import pickle
import re

import numpy as np
import pytest

from lmapps import CtcDecoder, InputError, NgramModel
from lmapps.apps.ctc.weights import Weights
from tests.logits_made import DOUBTFUL, GERMAN, LABELS, SAID, heard


@pytest.fixture(scope="module")
def decoder():
    return CtcDecoder(LABELS)


def test_the_model_settles_a_doubt_and_the_labels_case_is_kept(decoder):
    assert decoder.decode(DOUBTFUL) == SAID
    assert CtcDecoder(LABELS, None).decode(DOUBTFUL) == "I ATE A CHERRI"
    assert CtcDecoder([each.lower() for each in LABELS]).decode(DOUBTFUL) == SAID.lower()


def test_a_model_in_capitals_serves_small_labels(tmp_path):
    NgramModel.train([SAID] * 3, tokenizer="whitespace").save(tmp_path / "m.arpa")
    decoder = CtcDecoder([each.lower() for each in LABELS], tmp_path / "m.arpa")
    assert decoder.decode(DOUBTFUL) == SAID.lower()


@pytest.mark.parametrize(
    "form",
    [
        np.log,
        lambda p: np.log(p) + np.arange(len(p))[:, None],
        lambda p: np.log(p).astype(np.float16),
        lambda p: p.astype(np.float16),
        lambda p: np.where(p > 1e-3, np.log(p), -np.inf),
        lambda p: np.asfortranarray(p),
        lambda p: p.astype(">f8"),
        lambda p: p[None],
        lambda p: p.tolist(),
        lambda p: np.vstack([p, np.zeros((9, len(LABELS)))]),
        lambda p: np.vstack([np.log(p), np.full((9, len(LABELS)), -100.0)]),
        lambda p: np.vstack([np.log(p), np.full((9, len(LABELS)), -np.inf)]),
    ],
)
def test_logits_in_any_form(decoder, form):
    given = form(DOUBTFUL.copy())
    assert decoder.decode(given) == SAID
    assert not isinstance(given, np.ndarray) or given.flags.writeable


@pytest.mark.parametrize("kind", ["float32", "float16", "bfloat16"])
def test_tensors(decoder, kind):
    torch = pytest.importorskip("torch")
    logits = torch.tensor(np.log(DOUBTFUL), dtype=getattr(torch, kind), requires_grad=True)
    assert decoder.decode(logits) == SAID
    padded, lengths = torch.stack([logits, logits]), torch.tensor([len(logits), 10])
    assert decoder.decode_batch(padded, lengths) == [SAID, "I ATE"]


def test_batches(decoder):
    batch = [DOUBTFUL, DOUBTFUL[:0], DOUBTFUL[:10]] * 5
    assert decoder.decode_batch(iter(batch), hotwords=iter(["ate"])) == [SAID, "", "I ATE"] * 5
    assert decoder.decode([]) == decoder.stream().finish() == ""


@pytest.mark.parametrize(
    ("labels", "said", "blank", "options"),
    [
        ([" ", *"actes"], [*"a cats"], 6, {}),
        ([" ", *"actes", ""], [*"a cats"], 6, {}),
        (["-", "|", *"actes"], [*"a|cats"], 0, {}),
        (["|", *"actes", "_"], [*"a|cats"], 6, {}),
        (["<s>", "<pad>", "|", *"actes"], [*"a|cats"], 0, {}),
        (["<blank>", "<space>", *"actes"], ["a", "<space>", *"cats"], 0, {}),
        (["a", "@", "|", *"ctes"], [*"a|cats"], 1, {"blank": "@"}),
        (["@", "|", *"actes"], [*"a|cats"], 0, {"blank": "first"}),
        (["<unk>", "▁a", "▁c", "at", "s"], ["▁a", "▁c", "at", "s"], 5, {}),
        (["<blk>", "▁", "a", "▁cat", "s"], ["▁", "a", "▁cat", "s"], 0, {}),
        (["[PAD]", "a", "c", "##at", "##s"], ["a", "c", "##at", "##s"], 0, {}),
        (["<pad>", "a</w>", "cat", "s</w>"], ["a</w>", "cat", "s</w>"], 0, {}),
    ],
)
def test_labels_as_people_have_them(labels, said, blank, options):
    logits = heard(said, labels, blank, max(len(labels), blank + 1))
    assert CtcDecoder(labels, **options).decode(logits) == "a cats"


def test_a_blank_that_is_first_and_not_listed():
    logits = np.repeat(heard(SAID, ["", *LABELS[4:]]), 3, axis=0)
    assert CtcDecoder(LABELS[4:], blank=0).decode(logits) == SAID
    with pytest.raises(InputError, match="give the blank as first"):
        CtcDecoder(LABELS[4:]).decode(logits)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(LABELS),
        json.dumps({label: LABELS.index(label) for label in sorted(LABELS)}, indent=1),
        json.dumps({"labels": LABELS, "is_bpe": False}),
        "\ufeff" + "\r\n".join(LABELS) + "\r\n\r\n  \r\n",
        "\n".join(LABELS).replace("|", " ").replace("<pad>", ""),
        "".join(f"{label} {LABELS.index(label)}\n" for label in sorted(LABELS)),
        "".join(f"{label}\t{-at / 2}\n" for at, label in enumerate(LABELS)),
    ],
)
def test_files_of_labels(tmp_path, text):
    (tmp_path / "labels").write_bytes(text.encode())
    assert CtcDecoder(tmp_path / "labels").decode(DOUBTFUL) == SAID


def test_punctuation_and_capitals_are_written_and_do_not_hide_words():
    labels = ["", "|", *"Iateachry,.-", "i", "C"]
    labels = list(dict.fromkeys(labels))
    assert CtcDecoder(labels).decode(heard("I ate, a Cherri/y.", labels)) == "I ate, a Cherry."


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("die straße ist schön", {}, "die straße ist scho/ön"),
        ("我 喜欢 猫", {}, "我喜坎/欢猫"),
        ("the cat sat", {"tokenizer": "char", "order": 4}, "the cet/a sat".replace("et/a", "e/at")),
    ],
)
def test_other_scripts_and_models_of_characters(text, options, said):
    labels = ["", "|", *sorted(set(said) - set(" /"))]
    decoder = CtcDecoder(labels, NgramModel.train([text] * 20, **options))
    assert decoder.decode(heard(said, labels)).replace(" ", "") == text.replace(" ", "")


def test_a_model_of_word_pieces():
    labels, model = (
        ["", "▁a", "▁c", "at", "ut"],
        NgramModel.train(["▁a ▁c at"] * 9, tokenizer="whitespace"),
    )
    assert CtcDecoder(labels, model).decode(heard(["▁a", "▁c", "ut/at"], labels)) == "a cat"


def test_a_sentencepiece_model_needs_its_own_pieces_as_labels(tmp_path):
    text, library = ["a cat sat", "a cut"] + ["a cat"] * 9, pytest.importorskip("sentencepiece")
    library.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_prefix=tmp_path / "sp",
        model_type="bpe",
        vocab_size=12,
        minloglevel=2,
    )
    pieces = library.SentencePieceProcessor(str(tmp_path / "sp.model"))
    labels = ["", *map(pieces.id_to_piece, range(3, 12))]
    assert pieces.encode("a cat", out_type=str) == ["▁a", "▁c", "at"]
    model = NgramModel.train(text, tokenizer=f"sentencepiece:{tmp_path / 'sp.model'}")
    logits = heard(["▁a", "▁c", "u/at"], labels)
    assert CtcDecoder(labels, None).decode(logits) == "a cu"
    assert CtcDecoder(labels, model).decode(logits) == "a cat"
    with pytest.raises(InputError, match="pieces are not the labels"):
        CtcDecoder(LABELS, model)


def test_unknown_words_are_spelled_and_do_not_run_together(decoder):
    assert decoder.decode(heard("I MET ZORBLAXIA QUENTHOR")) == "I MET ZORBLAXIA QUENTHOR"
    assert (
        decoder.decode(heard("I MET ZORBLAXIA_/ AT THE_/ STATION"))
        == "I MET ZORBLAXIA AT THE STATION"
    )


@pytest.mark.parametrize(
    ("hotwords", "text"),
    [
        (None, "WE MET CARL MARKS THERE"),
        (["Marcs"], "WE MET CARL MARCS THERE"),
        ("Carl Marcs", "WE MET CARL MARCS THERE"),
        (["Carl Sagan", "Marcs"], "WE MET CARL MARCS THERE"),
        (["Groucho Marcs"], "WE MET CARL MARKS THERE"),
        (["Marcsism", "Marc", ""], "WE MET CARL MARKS THERE"),
    ],
)
def test_hot_words_and_phrases_count_only_whole(decoder, hotwords, text):
    assert decoder.decode(heard("WE MET CARL MARK/CS THERE"), hotwords=hotwords) == text


def test_beams_are_as_pyctcdecodes(decoder):
    beams = decoder.decode_beams(DOUBTFUL, beam_width=100, token_min_logp=-5.0, hotwords=None)
    text, _, frames, acoustic, total = beams[0]
    assert (text, beams[1][0]) == (SAID, "I ATE A CHERRI")
    assert frames == [("I", (0, 1)), ("ATE", (4, 9)), ("A", (12, 13)), ("CHERRY", (16, 27))]
    assert total < acoustic == pytest.approx(np.log(0.3 / 1.3), abs=1e-3)


def test_a_decoder_pickles_small_and_works_in_a_spawned_process(decoder):
    decoder.decode(DOUBTFUL)
    assert len(pickle.dumps(decoder)) < 2000
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(decoder.decode, [DOUBTFUL]) == [SAID]


def with_value(value):
    logits = np.log(DOUBTFUL)
    logits[3, 7] = value
    return logits


@pytest.mark.parametrize(
    ("logits", "options", "message"),
    [
        (DOUBTFUL[:, :20], {}, "width of 20, but there are 32 labels"),
        (DOUBTFUL[:, [*range(32), 5]], {}, "width of 33, but there are 32 labels"),
        (DOUBTFUL.T, {}, "transposed"),
        (with_value(np.nan), {}, "frame 3 has NaN"),
        (with_value(np.inf), {}, "frame 3 has NaN or infinity"),
        (np.stack([DOUBTFUL] * 2), {}, "decode_batch"),
        (DOUBTFUL.argmax(axis=1), {}, r"shape \(frames, labels\)"),
        ("logits.npy", {}, "real numbers"),
        (DOUBTFUL, {"beam_width": 0}, "beam_width"),
        (DOUBTFUL, {"beam_width": 10**9}, "beam_width"),
        (DOUBTFUL, {"beam": 5}, "unknown field beam"),
        (DOUBTFUL, {"hotwords": ["R2D2"]}, "cannot spell '2'"),
    ],
)
def test_bad_logits_and_options(decoder, logits, options, message):
    with pytest.raises(InputError, match=message):
        decoder.decode(logits, **options)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([*LABELS, "A"], {}, "'A' is a duplicate"),
        ({"": 0, "a": 2}, {}, "no label has the id 1"),
        ({"eng": {"a": 0}}, {}, "for one language"),
        ([], {}, "no labels"),
        (["", " ", *"абвгдежзиклмнопрст"], {}, "shares only 0 of the labels' 18 letters"),
        (LABELS, {"alpha": float("nan")}, "alpha"),
        (["a", "b"], {}, "which is the blank"),
        (["a", "b"], {"blank": "<blank>"}, "a label, an id, first or last"),
    ],
)
def test_bad_labels(labels, options, message):
    with pytest.raises(InputError, match=message):
        CtcDecoder(labels, **options).decode([[0.5, 0.5]])


def test_tuning_keeps_weights_that_are_good_enough():
    decoder = CtcDecoder(LABELS)
    assert decoder.tune([DOUBTFUL] * 5, [SAID] * 5) == (Weights(), 0, 0)


@pytest.mark.parametrize("repeats", [1, 12])
def test_speech_in_another_language_is_decoded_without_the_english_model(decoder, repeats):
    frames = heard(GERMAN * repeats)
    said = re.sub("/.", "", GERMAN * repeats).strip()
    assert decoder.decode(frames) == said
    stream, buffer = decoder.stream(), np.empty((7, len(LABELS)))
    for at in range(0, len(frames), 7):
        chunk = frames[at : at + 7]
        buffer[: len(chunk)] = chunk
        stream.feed(buffer[: len(chunk)])
    assert stream.finish() == said and stream.is_foreign
