import gzip
import io
import json
import multiprocessing
import pickle
import random
import re
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pytest

from lmapps import CtcDecoder, InputError, NgramModel, evaluate
from lmapps.apps.ctc.weights import Weights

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


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.fixture
def decode(cli):
    Path("vocab.json").write_text(json.dumps({label: at for at, label in enumerate(LABELS)}))
    Path("clips").mkdir()
    return lambda *arguments, **more: cli("decode", *arguments, "--labels", "vocab.json", **more)


def test_the_command_prints_a_line_a_file(decode):
    np.save("clips/b.npy", np.asfortranarray(DOUBTFUL))
    np.save("clips/c.npy", DOUBTFUL[:0])
    Path("clips/a.npy.gz").write_bytes(gzip.compress(npy(DOUBTFUL[None, :10].astype(np.float16))))
    Path("clips/._a.npy").write_bytes(b"\0")
    assert decode("clips").out == f"I ATE\n{SAID}\n\n"
    assert decode("clips", "--format", "kaldi").out == f"a I ATE\nb {SAID}\nc\n"
    assert decode("-", "--model", "none", stdin=npy(DOUBTFUL)).out == "I ATE A CHERRI\n"
    Path("hot").write_text("# names\nCherri\n\n")
    assert decode("clips/b.npy", "--hotwords", "hot").out == "I ATE A CHERRI\n"


def test_a_gzipped_file_is_held_to_its_checksum(decode):
    packed = gzip.compress(npy(DOUBTFUL))
    Path("x.npy.gz").write_bytes(packed[:-8] + b"\0\0\0\0" + packed[-4:])
    assert "x.npy.gz: not a whole gzip file" in decode("x.npy.gz").err


def test_rerank_reads_the_lists(cli, decode):
    np.save("u1.npy", DOUBTFUL)
    lists = decode("u1.npy", "--format", "json").out
    record = json.loads(lists)
    assert record["id"] == "u1" and len(record["hypotheses"]) > 1
    first = record["hypotheses"][0]["words"][1]
    assert first == {"word": "ATE", "start": 4, "end": 9, "score": pytest.approx(0, abs=1e-3)}
    result = cli("rerank", "-", stdin=lists)
    assert result.out == SAID + "\n"
    assert "the scores already include english" in result.err
    for each in json.loads(cli("rerank", "-", "--format", "json", stdin=lists).out)["hypotheses"]:
        assert each["total"] == pytest.approx(each["score"])
    bare = decode("u1.npy", "--format", "json", "--model", "none").out
    assert cli("rerank", "-", stdin=bare) == (0, f"{SAID}\n".encode(), "")


def test_tuning_learns_to_trust_the_sound(decode):
    for number in range(10):
        np.save(f"clips/u{number}.npy", DOUBTFUL)
    Path("truth").write_text("".join(f"u{number} i ate a cherri\n" for number in range(10)))
    assert "word error rate 25.00%" in decode("clips", "--references", "truth").err
    result = decode("clips", "--tune", "--references", "truth", "-o", "w.json")
    assert "before 25.00%, after 0.00%" in result.err
    assert decode("clips/u0.npy", "--weights", "w.json").out == "I ATE A CHERRI\n"
    assert (
        "also an input"
        in decode("clips", "--tune", "--references", "truth", "-o", "clips/u0.npy").err
    )


def test_tuning_keeps_weights_that_are_good_enough():
    decoder = CtcDecoder(LABELS)
    assert decoder.tune([DOUBTFUL] * 5, [SAID] * 5) == (Weights(), 0, 0)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npy(np.array([Trap()])), "pickled"),
        (pickle.dumps(Trap()), "not a whole .npy file"),
        (npy(DOUBTFUL)[:-5], "not a whole .npy file"),
        (npy(DOUBTFUL).replace(b"(28, 32), }      ", b"(99999999, 32), }"), "not a whole .npy"),
        (b"", "not a whole .npy file"),
        (npy(DOUBTFUL.T), "transposed"),
        (npy(DOUBTFUL) * 2, "more follows the first array"),
        (npy(DOUBTFUL).replace(b"(28,", b"(-8,"), "not a whole .npy file"),
        (npy(DOUBTFUL).replace(b"'shape'", b"['sha']"), "not a whole .npy file"),
        (npy(np.asfortranarray(DOUBTFUL))[:-4], "not a whole .npy file"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_files_are_named_and_never_unpickled(decode, data, message):
    Path("x.npy").write_bytes(data)
    result = decode("x.npy")
    assert (result.status, result.out) == (2, "") and not Path("sprung").exists()
    assert result.err.startswith("lmapps: x.npy: ") and message in result.err


def test_a_mutated_header_gives_a_result_or_an_error(decode):
    rng, sound = random.Random(0), npy(DOUBTFUL)
    for _ in range(150):
        at = rng.randrange(80)
        Path("x.npy").write_bytes(
            sound[:at] + bytes([rng.choice(b"\0\xff-9(),'{Tx")]) + sound[at + 1 :]
        )
        result = decode("x.npy")
        assert result.status == 0 or result.err.startswith("lmapps: x.npy: ")


def test_the_evaluation_task_tells_a_model_that_knows_the_context(decode):
    phrases = ["WE RED A BOOK", "HE SAW A RED CAR", "THEY ROD A HORSE", "A ROD OF IRON"]
    Path("train.txt").write_text(". ".join(phrases * 30))
    for number, phrase in enumerate(phrases * 9):
        np.save(
            f"clips/u{number:02}.npy", heard(phrase.replace("RED", "RO/ED").replace("ROD", "RE/OD"))
        )
    Path("truth").write_text("".join(f"u{n:02} {phrase}\n" for n, phrase in enumerate(phrases * 9)))
    Path("e.toml").write_text(
        'corpus = {train = "train.txt", test = "train.txt", keep_overlap = true}\n'
        "[[models]]\norder = [1, 3]\n"
        '[tasks.ctc]\ntest = "clips"\nlabels = "vocab.json"\nreferences = "truth"\n'
    )
    unigram, trigram = (each["tasks"]["ctc"] for each in evaluate("e.toml").as_json()["models"])
    assert unigram["word error rate"]["value"] == unigram["with no model"]["value"] > 20
    assert trigram["word error rate"]["value"] == 0


GERMAN = "WIR HABEN GESTERN EINEN KLEINEN HUND/T IM GARTEN GEFUNDEN/_ "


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


def test_the_command_says_when_it_leaves_the_english_model_out(cli):
    np.save("de.npy", heard(GERMAN)), np.save("en.npy", DOUBTFUL)
    Path("labels.txt").write_text("\n".join(LABELS))
    outcome = cli("decode", ".", "--labels", "labels.txt")
    assert outcome.out.splitlines()[1] == SAID and "left out of 1 utterance " in outcome.err
