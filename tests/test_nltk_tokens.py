import random

import pytest
from nltk.tokenize import TreebankWordTokenizer, TweetTokenizer, WordPunctTokenizer

from lmapps.text.by_type import nltk_tokens
from lmapps.text.tokenizers import tokens_of
from lmapps.text.vocabulary import MAX_WORD_LENGTH, to_bytes

PEERS = {"treebank": TreebankWordTokenizer(), "tweet": TweetTokenizer()}
PARTS = [
    *" " * 30,
    *"\t\r\xa0\x0b\x1c\x85\u2003\u200d\ue001\0",
    *"..,,::''\"\"`()[]<>{}-*+;&#@$?!/_=",
    *"axsDé108٣²👍🏽",
    *("555", "1234", "''", "``", "...", "--", "'s", "n't", "'ll", "can", "not", "wanna", "'tis"),
    *("&amp;", "&no;", "&#32;", "&#10;", "&#46;", "&#49;", "&#1;", "&#57345;", "&#xD800;"),
    *("http://", "a.com", "<s>", "<unk>"),
]


def assert_as_nltk(name, peer, lines):
    *ours, rest = to_bytes(getattr(nltk_tokens, name)(lines)).split(b"\n")
    assert not rest
    for line, prepared in zip(lines, ours, strict=True):
        assert tokens_of(prepared) == tokens_of(to_bytes(" ".join(peer.tokenize(line)))), line


def random_lines(seed, count):
    """Each draws on a few parts, so that rare sequences of those turn up."""
    rng = random.Random(seed)
    for _ in range(count):
        parts = [" ", *rng.choices(PARTS, k=rng.randint(2, 7))]
        yield "".join(rng.choices(parts, k=rng.randrange(12)))


@pytest.mark.parametrize("name", PEERS)
def test_random_lines_get_the_tokens_of_whole_lines(name):
    for seed in range(4):
        assert_as_nltk(name, PEERS[name], list(random_lines(seed, 1500)))


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["", " "],
        ["''Go,'' he said. \"No.\"", "end. \xa0", "the a's'", "the a's' ", "it's\tit's\r it's"],
        ["ring 1 (555)     123 - 4567", "so . . .\t. on", "555 &no; &#49;234"],
        ["a\1 b.\2 c\3d", "half a\ud800pair"],
        ["a" * (MAX_WORD_LENGTH // 2) + "\t" + "é" * (MAX_WORD_LENGTH // 4)],
    ],
)
def test_what_the_rules_see_beyond_a_run(name, lines):
    assert_as_nltk(name, PEERS[name], lines)


@pytest.mark.parametrize(("name", "peer"), [*PEERS.items(), ("wordpunct", WordPunctTokenizer())])
def test_more_new_runs_than_one_call_takes(name, peer):
    assert_as_nltk(name, peer, [f"w{n}. (v{n}'s) u{n}." for n in range(3000)])
