"""`lmapps decode` and its evaluation task, which read logits from files."""

import gzip
import io
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from lmapps import evaluate
from tests.logits_made import DOUBTFUL, GERMAN, LABELS, SAID, heard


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


def test_the_command_says_when_it_leaves_the_english_model_out(cli):
    np.save("de.npy", heard(GERMAN)), np.save("en.npy", DOUBTFUL)
    Path("labels.txt").write_text("\n".join(LABELS))
    outcome = cli("decode", ".", "--labels", "labels.txt")
    assert outcome.out.splitlines()[1] == SAID and "left out of 1 utterance " in outcome.err
