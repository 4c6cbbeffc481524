"""No command loses a file, garbles one, or succeeds without having read it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from lmapps import NgramModel, load
from lmapps.cli.conventions import conventional
from lmapps.support import inputs
from lmapps.support.errors import InputError

PROSE = "The ferry left the harbour at dawn.\nThe wind was cold on the water.\n"
TYPO, FIXED = "We did not recieve the letter.\n", "We did not receive the letter.\n"
LMAPPS = sys.executable, "-m", "lmapps"


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    ("victim", "command"),
    [
        ("a.lm", "mix a.lm b.lm --weights 0.5,0.5 -o a.lm"),
        ("a.lm", "mix link.lm b.lm --weights 0.5,0.5 -o texts/../a.lm"),
        ("a.lm", "convert a.lm link.lm"),
        ("a.lm", "convert a.lm twin.lm"),
        ("a.lm", "rerank lists.jsonl --model a.lm --tune -o a.lm"),
        ("held.svg", "stats texts --heldout held.svg --plot held.svg"),
        ("texts/x/1.txt", "train texts -o texts/x/1.txt"),
        ("texts/x/1.txt", "classify train texts -o texts/x/1.txt"),
        ("out/page.txt", "spellfix page.txt --words out/page.txt -o out"),
    ],
)
def test_an_output_never_replaces_an_input(cli, victim, command):
    make(dict.fromkeys(("texts/x/1.txt", "texts/y/1.txt", "held.svg", "out/page.txt"), PROSE))
    make({"page.txt": TYPO, "lists.jsonl": '{"hypotheses": [{"text": "a"}], "reference": "a"}\n'})
    for name in ("a.lm", "b.lm"):
        NgramModel.train(PROSE).save(name)
    Path("link.lm").symlink_to("a.lm")
    Path("twin.lm").hardlink_to("a.lm")
    before, outcome = Path(victim).read_bytes(), cli(*command.split())
    assert (outcome.status, Path(victim).read_bytes()) == (2, before)
    assert "also an input" in outcome.err


def test_nor_the_file_on_standard_input(cli):
    make({"corpus.txt": PROSE})
    with Path("corpus.txt").open("rb") as corpus:
        done = subprocess.run([*LMAPPS, "train", "-", "-o", "corpus.txt"], stdin=corpus)
    assert (done.returncode, Path("corpus.txt").read_text()) == (2, PROSE)


def test_an_older_output_may_be_replaced_and_python_may_save_what_it_loaded(cli):
    make({"corpus.txt": PROSE, "words": "an older model"})
    assert cli("train", "corpus.txt", "--tokenizer", "words", "-o", "words").status == 0
    load("words").save("words")
    assert load("words").predict("the wind", top=1)[0][0] == "was"


def test_a_plugin_is_guarded_even_if_it_opens_files_itself(cli):
    @click.command()
    @click.argument("source")
    @click.option("-o", "target")
    def shout(source, target):
        Path(target).write_text(Path(source).read_text().upper())

    make({"a.txt": PROSE})
    with inputs.guarded(), pytest.raises(InputError, match="also an input"):
        conventional(shout).main(["a.txt", "-o", "./a.txt"], standalone_mode=False)
    assert Path("a.txt").read_text() == PROSE


def texts_scored(cli, *arguments):
    outcome = cli("score", *arguments, "--format", "json")
    assert outcome.status == 0, outcome.err
    return [json.loads(line)["text"] for line in outcome.out.splitlines()]


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1250", "Včera večer jsme šli přes řeku a děti běžely napřed."),
        ("cp1252", "It costs £5."),
        ("cp1252", "It’s late."),
        ("big5", "今天早上我們去市場買了很多新鮮的蔬菜和水果。"),
        ("euc_jp", "今日は朝から雨が降っていたので、家で本を読みました。"),
        ("mac_roman", "Le garçon a préféré goûter la crème près de la fenêtre."),
    ],
)
def test_an_encoding_is_detected(cli, encoding, line):
    make({"a.txt": line.encode(encoding)})
    assert texts_scored(cli, "a.txt") == [line]


@pytest.mark.parametrize("encoding", ["cp850", "iso2022_jp", "utf-16-be", "utf-16", "utf-8-sig"])
def test_an_encoding_may_be_named(cli, encoding):
    line = "雨が降る" if encoding == "iso2022_jp" else "déjà"
    make({"a.txt": line.encode(encoding), "b.txt": line})
    assert texts_scored(cli, "a.txt", "--encoding", encoding) == [line]
    assert texts_scored(cli, "b.txt") == [line]


def test_a_named_encoding_is_kept_and_is_not_that_of_the_word_list(cli):
    make({"a.txt": f"Café. {TYPO}".encode("utf-16-be"), ".lmapps-words": "zorbléd\n"})
    assert cli("spellfix", "a.txt", "--write", "--encoding", "utf-16-be").status == 0
    assert Path("a.txt").read_bytes() == f"Café. {FIXED}".encode("utf-16-be")


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(cli, name):
    outcome = cli("score", "-", "--encoding", name)
    assert outcome.status == 2 and name in outcome.err


@pytest.mark.parametrize(
    "data",
    [
        "The café’s open.\n\n".encode() + b"It is 20\xb0 outside.\n",
        "One.\nTwo.\nCut short \ud83d\n".encode("utf-16", "surrogatepass"),
    ],
)
def test_a_stray_byte_is_reported_even_in_a_folder(cli, data):
    make({"page.md": data})
    outcome = cli("spellfix", ".", "--write")
    assert outcome.status == 2 and "page.md" in outcome.err
    assert "page.md:3:" in outcome.err or data.startswith(b"\xff")
    assert Path("page.md").read_bytes() == data


@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_half_an_emoji_in_json_is_a_replacement_character(cli, form):
    text = r"a \ud83d b \ud83d\ude00 \\ud83d"
    make({"a.json": form.format(f'{{"hypotheses": [{{"text": "{text}"}}]}}')})
    assert cli("rerank", "a.json").out == "a \ufffd b 😀 \\ud83d\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_an_odd_file_name_gives_valid_json(cli):
    make({(name := os.fsdecode(b"caf\xe9.md")): TYPO})
    assert json.loads(cli("spellfix", ".", "--check", "--format", "json").out)["path"] == name


def test_a_folder_run_says_how_much_it_read(cli):
    make({"a.md": FIXED, "b.txt": FIXED, "main.py": "", "blob": bytes(range(256))})
    assert cli("spellfix", ".", "--check") == (0, b"", "lmapps: read 2 files, skipped 2\n")


@pytest.mark.parametrize(
    "arguments",
    ["src", "docs src", "src/main.py", "docs/a.md src/main.py", "docs/a.md --exclude *.md"],
)
def test_what_holds_no_prose_fails_except_in_a_hook(cli, arguments):
    make({"docs/a.md": FIXED, "src/main.py": "# recieve\n"})
    outcome = cli("spellfix", *arguments.split(), "--check")
    assert outcome.status == 2 and outcome.err
    assert cli("spellfix", *arguments.split(), "--check", "--only-prose").status == 0


def test_write_finishes_when_its_reader_has_left(cli):
    make({f"page{number}.md": TYPO * 20 for number in range(30)})
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*LMAPPS, "spellfix", ".", "--write"], stdout=writer, stderr=writer)
    os.close(writer)
    assert {path.read_text() for path in Path().glob("*.md")} == {FIXED * 20}


@pytest.mark.parametrize(
    ("name", "heading", "link"),
    [
        ("a.md", "## How to recieve mail\n", "[it](../a.md#how-to-recieve-mail)"),
        ("a.md", "How to recieve `mail`\r\n---\r\n", '<a href="/a/#how-to-recieve-mail-1">it</a>'),
        ("a.md", "## Café: how to recieve mail :tada:\n", "[it](a.md#cafe-how-to-recieve-mail)"),
        ("a.adoc", "== How to recieve mail\n", "xref:a.adoc#_how_to_recieve_mail[it]"),
        ("a.rst", "How to recieve mail\n===================\n", ":ref:`a:How to recieve mail`"),
    ],
)
def test_a_heading_that_another_page_links_to_is_reported_and_left(cli, name, heading, link):
    make({name: f"{heading}\n{TYPO}", "docs/b.md": f"See {link}.\n", "pyproject.toml": ""})
    assert "recieve -> receive by hand" in cli("spellfix", name, "--write").err
    assert Path(name).read_bytes().decode() == f"{heading}\n{FIXED}"
    Path("docs/b.md").unlink()
    cli("spellfix", name, "--write")
    assert "recieve" not in Path(name).read_text()


def test_a_word_broken_by_quoted_printable_is_kept(corrector):
    text = "The parcel should reach you on Friday, t=\nogether with your q=\r\nuestions.\n"
    assert corrector.correct(text) == text


def test_a_diff_keeps_its_line_ends_where_the_system_would_change_them(cli, monkeypatch):
    make({"a.txt": TYPO.replace("\n", "\r\n")})
    script = (
        "import sys; from lmapps.cli.main import main;"
        r"sys.stdout.reconfigure(newline='\r\n'); main()"
    )
    command = sys.executable, "-c", script, "spellfix", "a.txt", "--diff"
    lines = subprocess.run(command, capture_output=True).stdout.splitlines(keepends=True)
    assert [line.endswith(b"\r\n") for line in lines] == [False, False, False, True, True]


def test_many_xml_files_do_not_use_up_the_descriptors(cli):
    resource = pytest.importorskip("resource")
    make({f"data{number}.xml": "<item>text</item>\n" for number in range(300)} | {"a.md": TYPO})
    done = subprocess.run(
        [*LMAPPS, "spellfix", ".", "--check"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)),
        capture_output=True,
    )
    assert (done.returncode, done.stdout[:5]) == (1, b"a.md:")
