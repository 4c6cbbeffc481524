import copy
import os
import random

import numpy as np
import pytest

from lmapps import NgramModel, mix
from lmapps.apps.filter.receipts import Receipt
from lmapps.apps.filter.summary import Summary
from lmapps.apps.spelling.files import project_cache
from lmapps.apps.spelling.files.project import Member
from lmapps.correct.judge.usage import Wording
from lmapps.correct.propose.channel import Channel
from lmapps.lm.neural.model import NeuralModel
from lmapps.lm.neural.network import Shape
from lmapps.support.archive import Archive, read_header
from lmapps.text.layout import read_lines
from tests.fuzzing import TARGETS, feed, folder, mutated, outcome, sound_input

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
VALUES = [None, True, -1, 0, 1, 2**40, 1.5, float("nan"), "", "x", [], [[]], {}, {"x": 1}]


@pytest.mark.parametrize("target", TARGETS)
def test_a_mutated_text_file_gives_a_result_or_an_error(target):
    rng, sound = random.Random(target), sound_input(target)
    assert feed(target, sound)
    for _ in range(ROUNDS):
        print(data := mutated(sound, rng))
        feed(target, data)


@pytest.mark.parametrize("name", [b"[]", b"{}", b"1.5"])
def test_a_request_with_a_wrong_id_is_no_internal_error(name):
    assert feed("messages", sound_input("messages").replace(b'"id": 1', b'"id": ' + name))


def with_a_wrong_setting(settings, rng):
    settings = holder = copy.deepcopy(settings)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.2:
            holder[key] = rng.choice(VALUES)
            return settings
        holder = holder[key]


def with_a_wrong_array(arrays, rng):
    array = arrays[name := rng.choice(list(arrays))].copy()
    with np.errstate(all="ignore"):
        if array.size and rng.random() < 0.6:
            wild = np.array(rng.choice((-1, 0, 1, 7, 2**31 - 1, -(2**31))))
            array.flat[rng.randrange(array.size)] = wild.astype(array.dtype)
        else:
            array = rng.choice(
                (array[:-1], array[None], array[:0], array.astype(rng.choice("bilfd")))
            )
    return {**arrays, name: array}


def lying(sound, rng):
    if rng.random() < 0.4:
        return Archive(sound.kind, with_a_wrong_setting(sound.settings, rng), sound.arrays)
    return Archive(sound.kind, sound.settings, with_a_wrong_array(sound.arrays, rng))


def a_mixture():
    counted = NgramModel.load(folder() / "m.lm")
    shape = Shape(3, len(counted.vocabulary), 4, 5, 3)
    weights = {name: np.full(size, 0.1, np.float32) for name, size in shape.weights.items()}
    return mix(
        [counted, NeuralModel(counted.vocabulary, shape, weights, counted.tokenizer)],
        weights=[1, 1],
    )


SAVED = {
    "model": (
        lambda: NgramModel.load(folder() / "m.lm"),
        ["convert {} out.arpa", "generate --model {}"],
    ),
    "mixture": (a_mixture, ["score text.txt --model {}", "predict the --model {}", "info {}"]),
    "channel": (
        lambda: Channel.of({("b", "h"): 1.0, ("e", ""): 2.0}),
        ["spellfix text.txt --channel {}"],
    ),
    "classifier": (None, ["classify predict {} text.txt --explain"]),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # absurd numbers may overflow
@pytest.mark.parametrize("kind", SAVED)
def test_a_saved_file_that_lies_under_a_good_checksum_never_crashes(kind):
    make, commands = SAVED[kind]
    path, rng = folder() / f"m.{kind}", random.Random(kind)
    if make:
        make().save(path)
    sound, statuses = Archive.open(path, read_header(path)[0].kind), set()
    for _ in range(2 * ROUNDS):
        lying(sound, rng).save(folder() / "lying")
        statuses |= {outcome(command.format("lying").split()) for command in commands}
    assert 2 in statuses


def test_a_line_that_opens_inside_a_word_holds_none_of_it():
    page = '<p class="ocr_line"><b class="ocrx_word">a<p class="ocr_line">b</p>c</b></p>'
    assert [[word.text for word in line.words] for line in read_lines(page)] == [["ac"], []]


def test_a_receipt_with_a_changed_summary_is_void(tmp_path):
    receipt = Receipt(tmp_path / "receipt", "cause", [])
    receipt.issue(Summary(documents=3))
    assert receipt.summary() == Summary(documents=3, resumed=1)
    receipt.path.write_bytes(receipt.path.read_bytes().replace(b"documents\3", b"documents\4"))
    assert receipt.summary() is None


def test_a_project_cache_that_lies_under_a_good_checksum_never_crashes(tmp_path, monkeypatch):
    def read(vocabulary, file, member):
        return Wording.of_code(vocabulary, f"some_words in_{file}")

    monkeypatch.setattr(project_cache, "user_cache_path", lambda name: tmp_path)
    members, rng = dict.fromkeys(("one", "two"), Member("text", 1, 1, 1)), random.Random(0)
    project_cache.wordings("project", members, read)
    [path] = (tmp_path / "projects").iterdir()
    sound = Archive.open(path, project_cache.KIND)
    for _ in range(ROUNDS):
        lying(sound, rng).save(path)
        vocabulary, wordings = project_cache.wordings("project", members, read)
        ids = np.concatenate([part for wording in wordings.values() for part in wording])
        assert list(wordings) == list(members) and set(ids) <= set(range(len(vocabulary)))
