"""The language server, as a real process that is driven over the protocol."""

import json
import random
import re
import sys
from pathlib import Path

import pytest

from benchmarks.support.editor import PUBLISH, Editor, span
from lmapps.apps.spelling.files.project import LARGEST_PROSE

TYPO = "We recieve a letter every week.\n"
EVERYTHING = span(0, 0, 10**6, 0)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
        yield folder


@pytest.fixture(scope="module")
def server(home):
    with Editor() as editor:
        editor.start()
        yield editor


@pytest.fixture
def editor(server):
    """One server, with no root, serves most of the tests."""
    server.passed.clear()
    yield server
    for uri in list(server.versions):
        assert server.close(uri) == []


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "my notes.md").as_uri()


def flagged(diagnostics):
    return [each["message"].split('"')[1] for each in diagnostics]


def messages(editor):
    shown = [each for each in editor.passed if each.get("method") == "window/showMessage"]
    return [each["params"]["message"] for each in shown]


def actions(editor, uri, place=EVERYTHING, **context):
    params = {
        "textDocument": {"uri": uri},
        "range": place,
        "context": {"diagnostics": [], **context},
    }
    return editor.request("textDocument/codeAction", **params)["result"]


def applied(text, edits):
    """For text in which a character is one unit."""
    lines = text.split("\n")
    for edit in reversed(edits):
        start, end = edit["range"]["start"], edit["range"]["end"]
        kept = lines[start["line"]][: start["character"]], lines[end["line"]][end["character"] :]
        lines[start["line"] : end["line"] + 1] = [edit["newText"].join(kept)]
    return "\n".join(lines)


def test_diagnostics_follow_the_typing(editor, uri):
    [found] = editor.open(uri, "# Post\n\n`recieve`: " + TYPO)
    assert found == {
        "range": span(2, 14, 2, 21),
        "message": '"recieve" should be "receive"',
        "severity": 3,
        "code": "spelling",
        "source": "lmapps",
    }
    editor.change(uri, "ei", 2, 17, 2, 19)
    assert editor.diagnostics(uri) == []
    editor.change(uri, "It is the\nthe end.")
    assert [each["range"] for each in editor.diagnostics(uri)] == [span(0, 6, 1, 4)]


def test_only_the_protocols_line_ends_count(editor, uri):
    editor.open(uri, "One\fpage\u2028and\x85more.\r\nTwo.\rThree.\n")
    editor.change(uri, " " + TYPO, 2, 999, 2, 999)
    assert [each["range"] for each in editor.diagnostics(uri)] == [span(2, 10, 2, 17)]


@pytest.mark.parametrize(
    ("offered", "chosen", "width"),
    [(None, "utf-16", 4), (["utf-8"], "utf-8", 7), (["x", "utf-32"], "utf-32", 3)],
)
def test_positions_are_in_the_agreed_units(home, uri, offered, chosen, width):
    with Editor() as editor:
        general = {"positionEncodings": offered} if offered else {}
        assert editor.start(capabilities={"general": general})["positionEncoding"] == chosen
        [found] = editor.open(uri, "😀é " + TYPO)
        assert found["range"] == span(0, width + 3, 0, width + 10)
        editor.change(uri, "ei", 0, width + 6, 0, width + 8)
        assert editor.diagnostics(uri) == []
        assert editor.quit() == 0


def test_quick_fixes_and_fix_all(editor, uri):
    text = "It is the secnd time.\nWe recieve it in the the post.\n"
    editor.open(uri, text)
    first, *others, add, fix_all = actions(editor, uri, span(0, 12, 0, 12))
    assert (first["title"], first["isPreferred"]) == ('Change to "second"', True)
    assert not any(each["isPreferred"] for each in others)
    assert applied(text, first["edit"]["changes"][uri]) == text.replace("secnd", "second")
    assert add["command"]["arguments"] == [uri, "secnd"]
    fixed = "It is the second time.\nWe receive it in the post.\n"
    assert applied(text, fix_all["edit"]["changes"][uri]) == fixed
    assert actions(editor, uri, span(0, 0, 0, 1)) == []
    assert actions(editor, uri, only=["source"]) == [fix_all]
    assert actions(editor, uri, only=["refactor"]) == []


def test_a_teams_phrase_is_fixed_across_a_line_break(editor, tmp_path, uri):
    (tmp_path / "lmapps.toml").write_text('corrections = { "log in page" = "sign on screen" }')
    editor.open(uri, text := "Open the log in\npage now.\n")
    [fix_all] = actions(editor, uri, only=["source.fixAll"])
    assert applied(text, fix_all["edit"]["changes"][uri]) == "Open the sign on\nscreen now.\n"


def test_alternatives_are_offered(editor, uri, corrector):
    text = "She bought a new hoase.\n"
    [found] = corrector.corrections(text, "markdown")
    editor.open(uri, text)
    offered = [each["title"] for each in actions(editor, uri, only=["quickfix"]) if "edit" in each]
    readings = [found.replacement, *(each.replacement for each in found.alternatives)]
    assert len(offered) > 1 and offered == [f'Change to "{each}"' for each in readings]


def test_saving_fixes_nothing_unless_lmapps_is_named(editor, uri):
    editor.open(uri, TYPO)
    assert actions(editor, uri, only=["source.fixAll"], triggerKind=2) == []
    assert len(actions(editor, uri, only=["source.fixAll.lmapps"], triggerKind=2)) == 1


def test_a_fix_that_would_break_a_link_is_not_offered(editor, uri):
    [found] = editor.open(uri, "# We recieve letters\n\nSee [above](#we-recieve-letters).\n")
    assert "by hand" in found["message"]
    assert not any("edit" in each for each in actions(editor, uri))


def test_the_server_adds_a_word_itself(editor, tmp_path, uri):
    (tmp_path / ".git").mkdir()
    (tmp_path / "docs").mkdir()
    other = (tmp_path / "docs/b.txt").as_uri()
    assert editor.open(uri, TYPO) and editor.open(other, TYPO)
    [command] = [each["command"] for each in actions(editor, other) if "command" in each]
    del command["title"]
    editor.send(id="add", method="workspace/executeCommand", params=command)
    assert editor.diagnostics(uri) == editor.diagnostics(other) == []
    assert "error" not in editor.request("workspace/executeCommand", **command)
    assert (tmp_path / ".lmapps-words").read_text() == "recieve\n"
    bad = editor.request("workspace/executeCommand", **command | {"arguments": [uri, "a\nb"]})
    assert "one word" in bad["error"]["message"]


def test_settings_cannot_lead_a_new_word_out_of_the_project(editor, tmp_path):
    (project := tmp_path / "project").mkdir()
    (tmp_path / "profile").write_text("mine\n")
    (project / "lmapps.toml").write_text('words = "../profile"')
    editor.open(uri := (project / "a.md").as_uri(), TYPO)
    editor.request("workspace/executeCommand", command="lmapps.addWord", arguments=[uri, "recieve"])
    assert (tmp_path / "profile").read_text() == "mine\n"
    assert (project / ".lmapps-words").read_text() == "recieve\n"


@pytest.mark.parametrize(
    ("uri", "language", "expected"),
    [
        ("untitled:Untitled-1", "markdown", 1),
        ("untitled:Untitled-2", "latex", 2),
        ("untitled:Untitled-3", "python", 0),
        ("", "plaintext", 1),
        ("vscode-notebook-cell:/a.ipynb#1", "markdown", 1),
        ("file:///absent/folder/a.py", "python", 0),
        ("file:///absent/folder/requirements.txt", "plaintext", 0),
        ("file:///absent/folder/NOTES", "latex", 2),
    ],
)
def test_the_name_and_then_the_language_choose_the_markup(editor, uri, language, expected):
    assert len(editor.open(uri, TYPO + "\nThey `recieve` it.\n", language)) == expected


def test_it_finds_what_the_command_finds_with_the_projects_words(editor, cli, tmp_path, uri):
    (tmp_path / ".git").mkdir()
    text = "Each brokr passes the message on. We recieve it.\n"
    assert flagged(editor.open("untitled:a", text)) == ["brokr", "recieve"]
    nouns = [
        "cat",
        "dog",
        "hen",
        "owl",
        "fox",
        "elk",
        "bee",
        "ant",
        "cow",
        "pig",
        "ram",
        "bat",
        "eel",
    ]
    Path("terms.md").write_text("".join(f"The {each} brokr {each} is here.\n" for each in nouns))
    Path("my notes.md").write_text("What is saved does not count.\n")
    printed = cli("spellfix", "--stdin-filename", "my notes.md", "--format", "json", stdin=text).out
    assert flagged(editor.open(uri, text)) == ["recieve"]
    assert [json.loads(line)["original"] for line in printed.splitlines()] == ["recieve"]


def test_changed_settings_and_word_lists_apply(editor, tmp_path, uri):
    assert flagged(editor.open(uri, TYPO + "It is a nice colour.\n")) == ["recieve"]
    (tmp_path / "lmapps.toml").write_text('locale = "en-US"')
    editor.notify("workspace/didChangeWatchedFiles", changes=[])
    assert flagged(editor.diagnostics(uri)) == ["recieve", "colour"]
    (tmp_path / ".lmapps-words").write_text("recieve\n")
    editor.change(uri, "\n", 5, 0, 5, 0)  # an editor that watches no files
    assert flagged(editor.diagnostics(uri)) == ["colour"]
    (tmp_path / "lmapps.toml").write_text('locale = "en-US"\nexclude = ["*.md"]')
    editor.notify("textDocument/didSave", textDocument={"uri": (tmp_path / "lmapps.toml").as_uri()})
    assert editor.diagnostics(uri) == []


def test_several_roots_and_the_editors_own_settings(home, tmp_path):
    roots = [tmp_path / name for name in ("one", "two", "file.txt")]
    for root in roots[:2]:
        root.mkdir()
    roots[2].touch()
    (roots[0] / "lmapps.toml").write_text('locale = "en-GB"')
    one, two = ((root / "docs/a.txt").as_uri() for root in roots[:2])
    watching = {"dynamicRegistration": True, "relativePatternSupport": True}
    able = {"didChangeWatchedFiles": watching, "workspaceEdit": {"documentChanges": True}}
    with Editor() as editor:
        options = {"locale": "en-US", "severity": "warning"}
        editor.start(*roots, initializationOptions=options, capabilities={"workspace": able})
        text = "The colour of the harbor.\n"
        assert flagged(editor.open(one, text)) == ["harbor"]
        [found] = editor.open(two, text)
        assert (flagged([found]), found["severity"]) == (["colour"], 2)
        [edit] = actions(editor, two)[0]["edit"]["documentChanges"]
        assert edit["textDocument"] == {"uri": two, "version": 1}
        assert f'"baseUri": "{roots[0].as_uri()}"' in json.dumps(editor.passed)
        editor.notify("workspace/didChangeConfiguration", settings={"lmapps": {"locale": "en-GB"}})
        assert flagged(editor.diagnostics(two)) == ["harbor"]
        editor.request("workspace/executeCommand", command="lmapps.addWord", arguments=[two, "x"])
        assert (roots[1] / ".lmapps-words").read_text() == "x\n"
        editor.notify("workspace/didChangeConfiguration", settings=None)
        assert flagged(editor.open("untitled:a", text)) == ["harbor"]
        assert not messages(editor)


def test_no_diagnostic_is_of_an_older_text(editor, uri):
    rng, lines = random.Random(0), [TYPO, "All is well.\n", "\n"] * 600
    editor.open(uri, "".join(lines))
    texts = {1: list(lines)}
    for version in range(2, 150):
        lines.insert(at := rng.randrange(len(lines)), rng.choice([TYPO, "Fine.\n"]))
        editor.change(uri, lines[at], at, 0, at, 0)
        texts[version] = list(lines)
        if version % 10 == 0:
            editor.passed.append(
                {
                    "method": PUBLISH,
                    "params": {"version": version, "diagnostics": editor.diagnostics(uri)},
                }
            )
    editor.diagnostics(uri)
    published = [each["params"] for each in editor.passed if each.get("method") == PUBLISH]
    assert [each["version"] for each in published] == sorted(each["version"] for each in published)
    for each in published:
        expected = [at for at, line in enumerate(texts[each["version"]]) if line == TYPO]
        assert [found["range"]["start"]["line"] for found in each["diagnostics"]] == expected


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("lmapps.toml", b"threshold = ", "not valid TOML"),
        ("lmapps.toml", b"treshold = 1", "cannot be set here"),
        ("lmapps.toml", b'model = "absent.lm"', "absent.lm"),
        ("lmapps.toml", b'locale = "fr"', "fr"),
        (".lmapps-words", b"\0\1\2\xff", ".lmapps-words"),
    ],
)
def test_bad_settings_are_told_once_and_left_out(editor, tmp_path, uri, name, contents, cause):
    (tmp_path / name).write_bytes(contents)
    assert (
        flagged(editor.open(uri, TYPO)) == flagged(editor.open(uri + ".txt", TYPO)) == ["recieve"]
    )
    editor.change(uri, TYPO * 2)
    assert len(editor.diagnostics(uri)) == 2
    [message] = messages(editor)
    assert cause in message
    assert actions(editor, uri, only=["source"]) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a " * LARGEST_PROSE, "over 4,000,000"), ("\0\ud800", "not text")],
    ids=["huge", "binary"],
)
def test_a_buffer_that_is_no_prose_is_told_once(editor, uri, text, cause):
    assert editor.open(uri, TYPO + text) == []
    editor.change(uri, "x", 1, 0, 1, 0)
    assert editor.diagnostics(uri) == []
    [message] = messages(editor)
    assert cause in message
    editor.change(uri, "", 1, 0, 2, 0)
    assert flagged(editor.diagnostics(uri)) == ["recieve"]


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.mark.parametrize(
    "data",
    [
        *map(framed, [b"{not json", b"[]", b"{}", b"\xff\xfe", b"", b"[" * 100_000]),
        framed(b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {}}'),
        framed(b'{"jsonrpc": "2.0", "id": 77777, "result": 1}'),
        b"Content-Length: x\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Length: 2\r\n\r\n{} and more",
        b"content-length:2\r\ncontent-type: x\r\n\r\n{}",
    ],
    ids=lambda data: re.sub(r"\W+", " ", repr(data[:50])),
)
def test_a_malformed_message_ends_nothing(editor, uri, data):
    editor.send_bytes(data * 2)
    assert flagged(editor.open(uri, TYPO)) == ["recieve"]
    assert len(messages(editor)) <= 1


def test_a_malformed_request_is_answered(editor):
    assert editor.request("textDocument/codeAction", range=1)["error"]["code"] == -32602
    assert editor.request("no/such")["error"]["code"] == -32601


def test_after_a_malformed_change_no_fix_is_offered_for_the_unknown_text(editor, uri):
    editor.open(uri, TYPO)
    editor.notify("textDocument/didChange", textDocument={"uri": uri}, contentChanges=1)
    assert actions(editor, uri) == []
    assert "Open the file again" in messages(editor)[0]


def test_stray_prints_go_to_standard_error_and_the_end_of_input_ends_it(home, uri):
    noisy = (
        "import os; from lmapps.apps.spelling.server import session as s; whole = s.check_whole\n"
        "s.check_whole = lambda *a: print('a', flush=True) or os.write(1, b'b') and whole(*a)\n"
        "from lmapps.cli.main import main; main()"
    )
    with Editor((sys.executable, "-c", noisy, "server", "--stdio")) as editor:
        editor.start()
        assert editor.open(uri, TYPO)
        editor.process.stdin.close()
        assert editor.process.wait(10) == 1
        editor.errors.seek(0)
        assert editor.errors.read().endswith(b"a\nb")
