import errno
import gzip
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lmapps.apps.spelling.files import rewriting
from lmapps.text import files

WRONG, RIGHT = "The secnd line is here.\n", "The second line is here.\n"


def write(name, text=WRONG):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def reported(result):
    return [line.partition(":")[0].replace(os.sep, "/") for line in result.out.splitlines()]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"),
        ("", "cp1252"),
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
    ],
)
def test_every_other_byte_survives(cli, mark, encoding):
    text = f"{mark}It’s a café.\r\n\r\nThe secnd line  is here.\rEnd"
    path, expected = (
        write("a.txt", text.encode(encoding)),
        text.replace("secnd", "second").encode(encoding),
    )
    assert cli("spellfix", path).raw == cli("spellfix", stdin=path.read_bytes()).raw == expected
    record = json.loads(cli("spellfix", path, "--format", "json").out)
    assert [record[key] for key in ("line", "column", "start", "end")] == [3, 5, 20, 25]
    assert list(record)[5:] == ["original", "replacement", "confidence", "alternatives", "kind"]
    assert path.read_bytes() == text.encode(encoding)
    assert cli("spellfix", path, "--write").status == 0
    assert path.read_bytes() == expected


def test_an_empty_file_gives_empty_output(cli):
    assert cli("spellfix", write("a.txt", "")) == (0, b"", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt", "missing.txt: No such file"),
        ("missing.py --check", "missing.py: No such file"),
        ("binary.txt", "not a text file"),
        ("code.py", "code or data"),
        ("a.txt --model binary.txt", "not an lmapps model"),
        ("a.txt --channel a.txt", "not a file saved by lmapps"),
        ("a.txt --threshold 7", "from 0 to 1"),
        ("a.txt --words missing.txt", "No such file"),
        ("a.txt --check --write", "do not go together"),
        (".", "add --check"),
        ("- --write", "needs files"),
        ("a.txt -o .", "would replace the originals"),
    ],
)
def test_bad_input_is_explained(cli, arguments, message):
    write("a.txt"), write("code.py"), write("binary.txt", bytes(range(256)))
    result = cli("spellfix", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert Path("a.txt").read_text() == WRONG


def test_check_reports_and_sets_the_status(cli):
    result = cli("spellfix", write("a.txt"), "--check")
    assert result.status == 1
    assert re.fullmatch(r"a.txt:1:5: secnd -> second \([01]\.\d\d\)\n", result.out)
    assert cli("spellfix", write("b.txt", RIGHT), "--check") == (0, b"", "")


def test_strict_and_the_starter_list(cli):
    path = write("a.txt", "We run zorblify on the xqzvwkj cluster. The libary is closed.\n")
    assert "xqzvwkj" not in cli("spellfix", path, "--check").out
    assert "xqzvwkj suspected typo" in cli("spellfix", path, "--check", "--strict").out
    unknown = cli("spellfix", path, "--list-unknown").out
    assert unknown.split() == ["xqzvwkj", "zorblify"]
    result = cli("spellfix", path, "--check", "--strict", "--words", write("words", unknown))
    assert [line.split()[1] for line in result.out.splitlines()] == ["libary"]


def test_folders_skip_what_is_ignored_or_not_prose(cli):
    Path(".git").mkdir()
    write(".gitignore", "built/\n*.tmp.md\n"), write("d/.gitignore", "!kept.tmp.md\n")
    skipped = "d/built/a.md d/a.tmp.md d/a.py d/a.json d/Makefile"
    skipped += " d/requirements.txt d/.hidden/a.md d/old/a.md"
    for name in (*skipped.split(), "d/README", "d/kept.tmp.md", "d/sub/a.rst"):
        write(name)
    write("d/blob", b"\0\1\2"), write("d/script", "#!/bin/sh\n" + WRONG)
    result = cli("spellfix", "d", "--check", "--exclude", "old")
    assert reported(result) == ["d/README", "d/kept.tmp.md", "d/sub/a.rst"]
    assert result.err == "lmapps: read 3 files, skipped 6\n"


def test_one_bad_file_does_not_stop_the_rest(cli):
    result = cli("spellfix", "missing.txt", write("bad.txt", b"\0\0\1"), write("a.txt"), "--write")
    assert (result.status, result.err.count("\n"), Path("a.txt").read_text()) == (2, 2, RIGHT)


def test_write_keeps_permissions_links_and_clean_files(cli):
    target, clean = write("real/a.txt"), write("clean.txt", RIGHT)
    target.chmod(0o640)
    Path("link.txt").symlink_to(target)
    before = clean.stat()
    write("z.txt.gz", gzip.compress(WRONG.encode()))
    assert cli("spellfix", "link.txt", clean, "z.txt.gz", "--write").status == 0
    assert Path("link.txt").is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == (RIGHT, 0o640)
    assert (clean.stat().st_ino, clean.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert gzip.decompress(Path("z.txt.gz").read_bytes()) == RIGHT.encode()


def test_a_folders_links_do_not_lead_a_write_outside_it(cli):
    outside = write("outside.txt")
    write("d/a.txt").with_name("link.txt").symlink_to(outside.absolute())
    cli("spellfix", "d", "--write")
    assert (outside.read_text(), Path("d/a.txt").read_text()) == (WRONG, RIGHT)


def test_write_across_blocks(cli, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 7)
    cli("spellfix", write("a.txt", WRONG + "We recieved it yesterdy."), "--write")
    assert Path("a.txt").read_text() == RIGHT + "We received it yesterday."


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_loses_nothing(cli, monkeypatch, fault):
    def fail(file, texts):
        yield b"The"
        raise fault

    monkeypatch.setattr(files.TextFile, "encoded", fail)
    assert cli("spellfix", write("a.txt"), "--write").status in (2, 130)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.txt", WRONG)]


def test_a_file_edited_meanwhile_is_left_alone(cli, monkeypatch):
    monkeypatch.setattr(rewriting, "version_of", lambda file: (0, 0))
    result = cli("spellfix", write("a.txt"), "--write")
    assert (result.status, Path("a.txt").read_text()) == (2, WRONG)


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize(
    ("seed", "newline", "encoding"),
    [(0, "\n", "utf-8"), (1, "\r\n", "cp1252"), (2, "\n", "utf-8-sig")],
)
def test_the_diff_applies_with_patch(cli, seed, newline, encoding):
    rng, lines = random.Random(seed), []
    for word in ("libary", "goverment", "resturant", "univeristy", "hospitl", "musuem"):
        lines += [f"We went to the {word} today.", *["The café is\x0c open."] * rng.randrange(10)]
    path = write("d/a b.txt", newline.join([*lines, "It is open untill noon."]).encode(encoding))
    expected = cli("spellfix", path).raw
    subprocess.run(
        ["patch", "-p0", "--fuzz=0"], input=cli("spellfix", "d", "--diff").raw, check=True
    )
    assert path.read_bytes() == expected
    assert list(path.parent.iterdir()) == [path]  # patch leaves a backup if a hunk was misplaced


def test_copies_mirror_the_folder(cli):
    write("d/a.txt"), write("d/sub/a.txt", RIGHT)
    for _ in range(2):
        assert cli("spellfix", "d", "-o", "d/out").status == 0
    copies = {path.as_posix(): path.read_text() for path in Path("d/out").rglob("*.txt")}
    assert copies == {"d/out/a.txt": RIGHT, "d/out/sub/a.txt": RIGHT}
    assert Path("d/a.txt").read_text() == WRONG


def test_a_private_files_copy_is_private_while_it_is_written(cli, monkeypatch):
    write("a.txt").chmod(0o600)
    modes = []

    def watch(file, texts):
        modes.extend(path.stat().st_mode & 0o777 for path in Path("out").iterdir())
        return map(file.encode, texts)

    monkeypatch.setattr(files.TextFile, "encoded", watch)
    assert cli("spellfix", "a.txt", "-o", "out").status == 0
    assert [*modes, Path("out/a.txt").stat().st_mode & 0o777] == [0o600, 0o600]


def test_interactive_choices(cli):
    text = "The secnd libary is closed untill the libary opens. We recieved the cak yesterdy.\n"
    path = write("a.txt", text)
    (cake,) = (
        each
        for each in map(
            json.loads, cli("spellfix", path, "--format=json", "--threshold=0.1").out.splitlines()
        )
        if each["original"] == "cak"
    )
    answers = "what\ny\na\nn\ne\nate\n2\nq\n"
    assert cli("spellfix", path, "--interactive", "--threshold=0.1", stdin=answers).status == 0
    picked = cake["alternatives"][0]["replacement"]
    assert (
        path.read_text()
        == f"The second libary is closed untill the libary opens. We ate the {picked} yesterdy.\n"
    )
    assert Path(".lmapps-words").read_text() == "libary\n"
    assert "libary" not in cli("spellfix", path, "--check").out


def test_settings_come_from_pyproject(cli, monkeypatch):
    write("pyproject.toml", '[tool.lmapps.spellfix]\nwords = "my.dic"\nexclude = ["d/old"]\n')
    write("my.dic", "# ours\nsecnd\n"), write("d/a.txt"), write("d/old/a.txt", "The libary.")
    write("d/b.txt", "The libary is closed.")
    monkeypatch.chdir("d")
    assert reported(cli("spellfix", ".", "old/a.txt", "--check")) == ["b.txt"]


@pytest.mark.parametrize(
    "line", ["write = true", "threshold = 'high'", "words = [1]", "threshold ="]
)
def test_bad_settings_name_their_file(cli, line):
    write("pyproject.toml", f"[tool.lmapps.spellfix]\n{line}\n")
    result = cli("spellfix", write("a.txt"))
    assert (result.status, "pyproject.toml: " in result.err) == (2, True)


def test_a_terminal_gets_colour_but_no_escapes_from_the_text(cli, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = cli("spellfix", write("a.txt", "\x1b]0;title\x07 " + WRONG)).out
    assert shown == "\\x1b]0;title\\x07 The \x1b[32msecond\x1b[0m line is here.\n"


def test_the_hook_only_reports():
    hook = (Path(__file__).parents[1] / ".pre-commit-hooks.yaml").read_text()
    assert "entry: lmapps spellfix --check --only-prose\n" in hook
