"""The documented set-up, in the real editors that are installed."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TEXT = "😀 We recieve it.\nAsk the brokr now.\n"

# Each takes the first fix, adds the second word to the project's, and waits until all is clean.
NEOVIM = """
vim.cmd.edit("a.txt")
local function until_there_are(count)
  assert(vim.wait(100000, function() return #vim.diagnostic.get(0) == count end), count)
end
local function take(line, column, title)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find(title) end })
end
until_there_are(2)
take(1, 10, '"receive"')
until_there_are(1)
take(2, 9, "^Add")
until_there_are(0)
vim.cmd.write()
"""
EMACS = """
(require 'eglot)
(find-file "a.txt")
(run-hooks 'post-command-hook)
(defun until-there-are (count)
  (with-timeout (100 (kill-emacs 1))
    (while (/= count (length (flymake-diagnostics)))
      (accept-process-output nil 0.05)
      (flymake-start))))
(defun take-action (word title)
  (goto-char (point-min))
  (search-forward word)
  (eglot-execute (eglot-current-server)
                 (seq-find (lambda (each) (string-match-p title (plist-get each :title)))
                           (eglot-code-actions (point) (point)))))
(until-there-are 2)
(take-action "reci" "receive")
(eglot--signal-textDocument/didChange)
(until-there-are 1)
(take-action "brok" "^Add")
(until-there-are 0)
(save-buffer)
"""


@pytest.mark.parametrize(
    ("command", "language", "script"),
    [
        ("nvim --headless --clean -c luafile\tscript -c qa!", "lua", NEOVIM),
        ("emacs -Q --batch -l ./script", "elisp", EMACS),
    ],
    ids=["neovim", "emacs"],
)
def test_an_editor_fixes_a_word_and_adds_another(tmp_path, command, language, script):
    if not shutil.which(command.split()[0]):
        pytest.skip("the editor is not installed")
    [setup] = re.findall(
        f"```{language}\n(.*?)```", (ROOT / "docs/editors.md").read_text("utf-8"), re.S
    )
    (tmp_path / "script").write_text(setup + script, "utf-8")
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command.split(" "),
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert (tmp_path / "a.txt").read_text("utf-8") == TEXT.replace("recieve", "receive"), (
        done.stderr
    )
    assert (tmp_path / ".lmapps-words").read_text() == "brokr\n"


def test_the_vs_code_extension_has_the_packages_version():
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
    assert f'version = "{manifest["version"]}"' in (ROOT / "pyproject.toml").read_text()
