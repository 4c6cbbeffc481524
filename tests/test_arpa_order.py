"""An ARPA file gives one model, whatever the order of its lines and however they are encoded."""

import random

import numpy as np
import pytest

from lmapps import InputError, NgramModel, load
from lmapps.lm.arpa import assembly
from lmapps.text import files
from tests.conftest import zipf_lines

LINES = [*zipf_lines(0), "café naïve déjà école été"]


@pytest.fixture(scope="module")
def arpa(tmp_path_factory):
    path = tmp_path_factory.mktemp("arpa") / "model.arpa"
    NgramModel.train(LINES, 4, tokenizer="whitespace").save(path)
    return path


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_entries_give_the_same_table_by_either_route(seed, arpa, tmp_path, monkeypatch):
    sections = [section.split("\n") for section in arpa.read_text("utf-8").split("\n\n")]
    for section in sections[1:-1]:
        section[1:] = random.Random(seed).sample(section[1:], len(section) - 1)
    path = tmp_path / "shuffled.arpa"
    path.write_text("\n\n".join(map("\n".join, sections)), "utf-8")
    monkeypatch.setattr(files, "BLOCK_SIZE", 3000)
    monkeypatch.setattr(assembly, "_NGRAMS_A_SHARD", 101 * seed**2)
    with monkeypatch.context() as patch:
        patch.delattr(assembly, "_with_all_prefixes")
        quick = load(path)
    monkeypatch.setattr(assembly, "_order_by_order", refuse)
    np.testing.assert_equal(quick.table.arrays, load(path).table.arrays)
    np.testing.assert_array_equal(quick.score_batch(LINES), load(arpa).score_batch(LINES))


def refuse(*arguments):
    raise assembly._IrregularError


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode().rstrip(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: (text[:9000] + text[9000:].replace("\n", "\r\n")).encode(),
        lambda text: text.replace("\n\n", "\n" + " " * 7000 + "\n").encode(),
    ],
    ids=["no last line feed", "marked", "utf-16", "returns", "returns later", "long lines"],
)
def test_lines_that_need_converting_may_begin_anywhere(encode, arpa, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 3000)
    path = tmp_path / "other.arpa"
    path.write_bytes(encode(arpa.read_text("utf-8")))
    np.testing.assert_equal(load(path).table.arrays, load(arpa).table.arrays)


@pytest.mark.parametrize("damage", [b"\xff", b"x", b"-infinit ", b"-1 "])
def test_damage_far_into_a_file_is_reported_with_its_line(damage, arpa, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 3000)
    lines, path = arpa.read_bytes().split(b"\n"), tmp_path / "damaged.arpa"
    lines[-9] = damage + lines[-9]
    path.write_bytes(b"\n".join(lines))
    with pytest.raises(InputError, match=f"damaged.arpa:{len(lines) - 8}: "):
        load(path)
