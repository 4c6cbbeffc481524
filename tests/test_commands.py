import json
import subprocess
import sys
from pathlib import Path

import pytest

from lmapps import load
from lmapps.cli.main import lmapps
from tests.conftest import zipf_lines

TEXT = "The cat sat on the mat. The dog sat on the log.\nA cat saw the dog.\n"


@pytest.fixture
def trained(cli):
    Path("text.txt").write_text(TEXT)
    assert cli("train", "text.txt", "-o", "m.lm").status == 0
    return load("m.lm")


def test_score_keeps_one_result_a_line(cli, trained):
    result = cli("score", "-", "--model", "m.lm", stdin="The cat sat.\n\nA dog")
    expected = trained.score_batch(["The cat sat.", "", "A dog"])
    assert list(map(float, result.out.split())) == pytest.approx(expected, abs=1e-6)
    record = json.loads(cli("score", "--model=m.lm", "--words", "--format=json", stdin="A dog").out)
    assert [each["word"] for each in record["words"]] == ["a", "dog", "</s>"]


def test_perplexity_and_info(cli, trained):
    record = json.loads(cli("perplexity", "text.txt", "--model", "m.lm", "--format", "json").out)
    assert list(record) == ["perplexity", "perplexity_known", "cross_entropy", "tokens", "unknown"]
    assert (record["perplexity"], record["tokens"]) == (trained.perplexity(TEXT), 20)
    assert "perplexity" in cli("perplexity", "text.txt", "--model", "m.lm", "--cache").out
    assert json.loads(cli("info", "m.lm", "--format", "json").out) == trained.description()
    assert "kneser-ney" in cli("info", "m.lm").out


def test_infinite_perplexity_is_explained(cli, trained):
    cli("train", "text.txt", "-o", "mle.lm", "--smoothing", "mle")
    result = cli("perplexity", "-", "--model", "mle.lm", stdin="The mat sat.")
    assert (result.status, result.out.split()[1]) == (0, "inf")
    assert "unseen in training" in result.err


def test_convert_both_ways_and_mix(cli, trained):
    cli("convert", "m.lm", "m.arpa.gz")
    cli("convert", "m.arpa.gz", "back.lm", "--tokenizer", "words")
    assert load("back.lm").score("The dog sat!") == pytest.approx(trained.score("The dog sat!"))
    cli("train", "-", "-o", "other.lm", stdin="Stocks fell sharply.")
    result = cli(
        "mix", "m.lm", "other.lm", "--heldout", "text.txt", "-o", "mix.lm", "--format=json"
    )
    assert json.loads(result.out)["weights"][0] > 0.9
    assert "stocks" in load("mix.lm").vocabulary


def test_predict_and_generate(cli, trained):
    assert cli("predict", "cat sat", "--model", "m.lm", "--top", 1).out.split()[0] == "on"
    first, again = (cli("generate", "--model=m.lm", "--seed=1", "--prompt=A").out for _ in "12")
    assert first == again
    assert [line[0] for line in first.splitlines()] == ["a"] * 5


def test_stats(cli):
    text = "A problem clearly stated is a problem half solved"
    Path("new.txt").write_text("a problem is solved")
    options = "--ngram", "a problem", "--plot", "z.png", "--heldout", "new.txt", "--format", "json"
    record = json.loads(cli("stats", "-", *options, stdin=text).out)
    assert (record["tokens"], record["types"], record["counts"]) == (9, 7, {"a problem": 2})
    assert record["orders"][0]["counts_of_counts"] == [5, 2, 0, 0, 0]
    assert [order["unseen"] for order in record["orders"]] == pytest.approx([0, 2 / 3, 1])
    assert Path("z.png").read_bytes().startswith(b"\x89PNG")
    assert "stems      1" in cli("stats", "-", stdin="amused amusing amusement").out


def test_stats_finds_the_zipf_exponent(cli):
    text = " ".join(f"w{rank} " * (6000 // rank) for rank in range(1, 200))
    record = json.loads(
        cli("stats", "-", "--format=json", "--tokenizer=whitespace", stdin=text).out
    )
    assert record["zipf"]["exponent"] == pytest.approx(1, abs=0.01)


def test_split_is_disjoint_and_loses_nothing(cli):
    lines = zipf_lines(0)
    assert cli("split", "-", "-o", "parts", stdin="\n".join(lines)).status == 0
    parts = {path.stem: path.read_text().splitlines() for path in Path("parts").iterdir()}
    assert sorted(line for part in parts.values() for line in part) == sorted(lines)
    assert sum(len(set(part)) for part in parts.values()) == len(set(lines))
    assert len(set(parts["train"])) == pytest.approx(0.7 * len(set(lines)), abs=2)


def test_split_does_not_cut_wrapped_sentences(cli):
    text = "".join(f"Sentence {n} runs over\nthe line end. " for n in range(40))
    cli("split", "-", "-o", "parts", stdin=text)
    lines = Path("parts/test.txt").read_text().splitlines()
    assert [line.endswith("runs over the line end.") for line in lines] == [True] * 4


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train missing.txt -o x", "missing.txt: No such file"),
        ("train text.txt -o text.txt", "also an input"),
        ("train text.txt -o nowhere/x", "folder that exists"),
        ("train m.lm -o x", "not a text file"),
        ("train text.txt -o x --prune a,b", "not a list of numbers"),
        ("score text.txt --model text.txt", "not an lmapps model"),
        ("score .", "Is a directory"),
        ("perplexity - --model m.lm", "no words"),
        ("mix m.lm m.lm -o x", "held-out text or weights"),
        ("frobnicate", "No such command"),
    ],
)
def test_errors_are_short_and_exit_with_two(cli, trained, command, message):
    result = cli(*command.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert result.err.count("\n") <= 2
    assert Path("text.txt").read_text() == TEXT
    assert not Path("x").exists()


@pytest.mark.parametrize("command", lmapps.list_commands(None))
def test_every_help_has_an_example(cli, command):
    assert f"Example: lmapps {command}" in " ".join(cli(command, "--help").out.split())
    assert command in cli("--help").out


def test_a_closed_pipe_is_quiet(trained):
    command = [sys.executable, "-m", "lmapps", "generate", "--model=m.lm", "--sentences=999999"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from lmapps.cli.main import run; run(['--help']);"
        "assert not {'numpy', 'numba', 'nltk', 'sklearn'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
