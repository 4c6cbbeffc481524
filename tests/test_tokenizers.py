import os
import random
import subprocess
import sys

import pytest
import regex
from nltk.tokenize import RegexpTokenizer

from lmapps import InputError, NgramModel
from lmapps.text import files
from lmapps.text.tokenizers import SPLITTERS, Tokenizer
from lmapps.text.words import find_words

PART = r"[[\p{L}\p{Nd}\p{M}]--\p{Han}]"
JOINER = "['’\xad]"
NUMBER_START = rf"(?:\d+(?:{JOINER}\d+)*[.,:](?=\d))*"
WORD_PATTERN = rf"(?V1)\p{{Han}}\p{{M}}*|(?!\p{{M}}){NUMBER_START}{PART}+(?:{JOINER}{PART}+)*"


def sentences(text, name="words", normalize=None):
    prepared = b"".join(Tokenizer.named(name, normalize).prepare(text)).decode()
    return [" ".join(line.split()) for line in prepared.splitlines()]


@pytest.mark.parametrize("seed", range(10))
def test_words_are_those_of_the_pattern(seed):
    pieces = [*"abZ19'’.,:-_ \n\xadé日😀", "हिन्दी", "e\u0301"]
    text = "".join(random.Random(seed).choices(pieces, k=2000))
    words = find_words(text)
    found = [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)]
    assert found == regex.findall(WORD_PATTERN, text)


def test_words_agree_with_nltk():
    text = "They’d paid $1,250.50 for the owner's well-known café, 'twas 5:30; the dogs' 3rd walk."
    words = find_words(text)
    peer = RegexpTokenizer(r"\d+(?:[.,:]\d+)+|[^\W_]+(?:['’][^\W_]+)*")
    assert list(zip(words.starts, words.ends, strict=True)) == list(peer.span_tokenize(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. J. Smith paid 3.50.\nHe didn’t\nmind!", ["dr j smith paid <num>", "he didn't mind"]),
        ('"Go." So did I. it works', ["go", "so did i", "it works"]),
        ("A title\r\n \r\nSee example.com, e.g. now", ["a title", "see example com e g now"]),
        ("re\u0301sume\u0301 inter\xadnational", ["résumé international"]),
        ("मैं हिन्दी बोलता हूँ। ठीक है", ["मैं हिन्दी बोलता हूँ", "ठीक है"]),
        ("你好。再见", ["你 好", "再 见"]),
        ("... !", []),
    ],
)
def test_sentences_of_raw_prose(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("treebank", ["dr. no is n't here .", "# ok"]),
        ("wordpunct", ["dr . no isn ' t here .", "# ok"]),
        ("tweet", ["dr . no isn't", "here . #ok"]),
        ("whitespace", ["Dr. No isn’t", "here. #ok"]),
        ("char", ["d r . ▁ n o ▁ i s n ’ t", "h e r e . ▁ # o k"]),
    ],
)
def test_other_tokenizers(name, expected):
    assert sentences("Dr. No isn’t\nhere. #ok", name) == expected


@pytest.mark.parametrize("name", SPLITTERS)
def test_blocks_do_not_change_the_result(name, monkeypatch, tmp_path):
    path = tmp_path / "text"
    path.write_bytes(
        "Mr. É was\r\nwaiting here.\r\nHe said something.\nWhy?\n\nNo end\n".encode() * 9
    )
    expected = sentences(path, name)
    for size in (5, 16, 37):
        monkeypatch.setattr(files, "BLOCK_SIZE", size)
        assert sentences(path, name) == expected
        assert sentences(path.read_text(encoding="utf-8").splitlines(), name) == expected


@pytest.mark.parametrize("name", SPLITTERS)
def test_each_string_is_one_sentence_to_score(name):
    model = NgramModel.train("One cat sat. Two cats ran.", tokenizer=name)
    strings = ["One cat. Two cats.", "", "!", "One\ncat", "cat\r", "\n", "a\u2029b\x85c\ud800"]
    assert model.score_batch(strings).tolist() == pytest.approx([model.score(s) for s in strings])
    assert model.score("One\ncat") == model.score("One cat")


def test_stems():
    assert sentences("amused amusing Amusement 7", normalize="stem") == ["amus amus amus <num>"]
    assert sentences("Häuser", normalize="stem-german") == ["haus"]


def test_lemmas():
    try:
        lemmas = sentences("Amusements amused was geese", normalize="lemma")
    except InputError:
        if os.environ.get("CI"):
            raise
        pytest.skip("WordNet is not installed")
    assert lemmas == ["amusement amuse be goose"]


def test_without_wordnet_one_line_says_how_to_get_it(tmp_path):
    script = "import nltk; nltk.data.path.clear(); from lmapps.cli.main import main; main()"
    command = [sys.executable, "-c", script, "train", "-", "-o", "m", "--normalize", "lemma"]
    result = subprocess.run(command, input="Cats.", capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert "nltk.downloader wordnet" in result.stderr
