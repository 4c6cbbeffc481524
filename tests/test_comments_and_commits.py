"""Source code and commit messages. Each `yes` is prose, and each `nope` is not."""

import re

import pytest

from lmapps.apps.spelling.files.discovery import _LANGUAGE_OF_TAG
from lmapps.apps.spelling.prose.markup import prose_view
from lmapps.apps.spelling.prose.pieces import pieces
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.support.errors import InputError


def check(source, markup):
    for text in (source, source.replace("\n", "\r\n"), source.rstrip("\n")):
        passage = typed_passage(prose_view(text, markup))
        editable = set(passage.starts[passage.is_editable].tolist())
        for word in re.finditer("(?i)yes|nope", text):
            line = text.count("\n", 0, word.start()) + 1
            assert (word.start() in editable) == (word[0].lower() == "yes"), f"line {line}"


SLASHES = '// Say yes here.\nx = "// nope"; /* yes */\n/*\n * It is yes.\n */\n// nope = nope(1);\n'
HASHES = '# Say yes here.\nx = "a # nope" # yes\n# nope = nope(1)\n'
SOURCES = {
    **dict.fromkeys(("c", "cpp", "csharp", "java", "kotlin", "scala", "swift", "go"), SLASHES),
    **dict.fromkeys(("rust", "javascript", "typescript", "jsx", "tsx", "dart", "groovy"), SLASHES),
    **dict.fromkeys(("cuda", "objective-c", "solidity", "protobuf"), SLASHES),
    **dict.fromkeys(("python", "cython", "ruby", "perl", "bash", "r", "julia", "toml"), HASHES),
    **dict.fromkeys(("elixir", "powershell", "nim", "crystal", "nix", "fish"), HASHES),
    **dict.fromkeys(("make", "docker", "cmake", "terraform", "graphql", "meson"), "# Yes.\n"),
    **dict.fromkeys(("css", "scss", "less"), 'a { content: "nope"; /* yes */ /* nope: 0; */ }\n'),
    **dict.fromkeys(("haskell", "elm"), '-- | Say yes.\n{- yes\n yes -}\nx = "-- nope"\n'),
    **dict.fromkeys(("clojure", "scheme"), ';; Say yes.\n(print "; nope")\n'),
    **dict.fromkeys(("ocaml", "fsharp"), '(* Say yes. *)\nlet x = "nope"\n'),
    "zig": '/// Say yes.\nconst x = "// nope"; // yes\n',
    "erlang": '%% Say yes.\nf() -> "% nope".\n',
    "fortran": "! Say yes.\nprint *, '! nope'\n",
    "php": "nope <?php\n" + SLASHES + "# yes\n/** Say yes. */\n",
    "lua": '-- Say yes.\n--[[ yes\nyes ]]\nx = "-- nope"\n',
    "sql": "-- Say yes.\nSELECT '-- nope' /* yes */\n-- SELECT nope FROM nope\n",
    "yaml": "# Say yes.\na: nope # yes\nb: |\n  # nope\n# nope: nope\n",
}


@pytest.mark.parametrize("language", sorted(set(_LANGUAGE_OF_TAG.values())))
def test_comments_are_read_and_strings_are_not(language):
    check(SOURCES[language], f"code:{language}")


PYTHON = '''#!/usr/bin/env nope
# -*- coding: nope -*-
"""Yes, a module."""
import nope  # noqa: nope
x = """nope"""  # yes  # pylint: disable=nope
"""Yes, an attribute."""
call(
    """nope""",
    """nope"""
)
def f(nope: int = 0):  # type: nope
    r"""Yes, see ``nope`` and :func:`the
    nope`.

    >>> nope(1)
    nope

    Like this::

        nope and the nope

    :param int nope: yes
    :type nope: nope
    Args:
        nope (nope): Yes it is,
            and yes again.

    nope : nope, optional
        Yes.
    Nope: nope
        Yes.
    """
    # for nope in nope:
    #     nope.append(1)
    # from nope import nope
    """nope""".strip()
class A:
    'Yes.'
    def g(): f"""nope"""
'''
JAVA = """/**
 * Yes, {@code nope} and <code>nope</code>, <b>yes</b>.
 * <pre>
 * nope the nope
 * </pre>
 * @param nope yes
 * @throws Nope if yes
 * @return yes
 * @author Nope
 */
"""
JAVASCRIPT = """/**
 * @param {Nope} [nope] - yes
 * @example
 * nope the nope
 * @returns {nope} yes
 */
// eslint-disable-next-line nope
const a = `/* nope */`, b = /[//] nope/; // @ts-ignore nope
"""
RUST = """//! Yes, [`nope`] and [yes](nope).
/// ```
/// nope the nope
/// ```
/// * `nope` - yes
#[doc = "nope"]
fn f() {}
"""
GO = """/*
int nope(int nope)
*/
import "C"
// +nope:nope
//export nope
func Example() {
	// Output is yes.
	f() // want "the nope"
	// Output:
	// the nope of the nope
}
"""
GRAMMAR = '''def p_rule(p):
    """nope : nope nope
            | nope nope"""
def t_word(t):
    r"nope"
'''
CONTINUED = """# log("nope",
#     nope, "the nope")
# return nope if nope else nope
# This is yes in f(1),
#   and the yes.
"""


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", PYTHON),
        ("java", JAVA),
        ("javascript", JAVASCRIPT),
        ("tsx", "const a = <p>Don't nope</p>; // yes\nconst b = 'a // nope';\n"),
        ("rust", RUST),
        ("go", "//go:build nope\n\n// Yes, like so:\n//\n//\tnope nope\n//\n// Yes.\n"),
        ("c", "#include <nope>\n#if 0\n// nope\n#endif\n/** \\param[in] nope yes */\n"),
        ("csharp", '/// <summary>Yes, <see cref="nope"/>.</summary>\n/// <param name="nope">yes'),
        ("haskell", "{-# LANGUAGE Nope #-}\n-- yes\n-- >>> nope\n-- nope\n"),
        ("perl", "1;\n\n=head1 Yes\n\nYes, C<nope>.\n\n    nope nope\n\n=cut\n"),
        ("ruby", "=begin\nyes\n=end\nx = <<A\n# nope\nA\n# yes\n"),
        ("r", "#' Yes.\n#' @param nope yes\n#' @examples\n#' nope nope\n"),
        ("julia", '"""\n    nope(nope)\n\nYes.\n"""\nf() = "nope"\n'),
        ("elixir", '@doc """\nYes.\n"""\ndef f, do: "nope"\n'),
        # Programs read these.
        ("go", GO),
        ("make", "# Yes.\n# Yes.\na: # yes\n\t@echo $(Q)#define the nope >> $@\n\t# Yes.\n"),
        ("bash", "# Yes.\necho $(a)#the nope\nb # yes\n"),
        ("python", GRAMMAR),
        ("python", CONTINUED),
        ("python", '"""Yes: >>> nope + the nope"""'),
        ("ruby", "f # => the nope\n# >> the nope\n# Map it to the key => yes\n"),
        ("c", "// RUN: the nope\n// CHECK-NEXT: the nope\n// expected-error {{the nope}}\n"),
        ("rust", "f(); //~^ ERROR the nope\n/// ~~~rust,ignore\n/// the nope\n/// ~~~\n/// Yes."),
        ("rust", "/// - ```\n///   the nope\n///   ```\n/// Yes."),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_only_the_prose_of_documentation_is_read(language, source):
    check(source, f"code:{language}")


@pytest.mark.parametrize(
    "comment",
    [
        "Yes `f('x') or nope` yes `nope` yes",
        "Yes `nope' yes `nope' yes",
        "Yes stray` yes `nope` yes",
        "takes yes $O(m nope)$ steps, and $a + nope b$ yes",
        "It costs $5 or yes $6.",
        "This is here for yes;",
        "these yes don't show in keys()",
    ],
)
def test_code_in_a_sentence_hides_only_itself(comment):
    check(f"# {comment}\n", "code:python")


def test_context_runs_across_the_lines_of_one_comment():
    source = "# one two\n# three\nx = 1  # four\ny = 2  # five\n    # six\n#\n# seven\nz # a\n# b"
    passage = typed_passage(prose_view(source, "code:python"))
    assert passage.sentences.tolist() == [0, 0, 0, 1, 2, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("docstring", "is_refused"),
    [("'It cant.'", True), ('"It cant."', False), ("'''It cant.'''", False)],
)
def test_an_apostrophe_is_not_put_where_it_would_end_a_docstring(docstring, is_refused):
    [piece] = pieces([docstring], "code:python")
    start = docstring.index("cant")
    assert bool(piece.objection(start, start + 4, "can't")) == is_refused


def test_an_unknown_language_is_named():
    with pytest.raises(InputError, match="no language is called 'klingon'"):
        prose_view("", "code:klingon")


MESSAGE = """nope(nope)!: yes `nope`

Yes, since 1a2b3c4 and yes.

    nope and the nope

- yes
    yes
BREAKING CHANGE: yes

Signed-off-by: Nope <nope@example.org>
Fixes: nope
# nope
# ------------------------ >8 ------------------------
nope
"""


@pytest.mark.parametrize(
    "message",
    [
        MESSAGE,
        "",
        "fixup! nope\n\nyes\n",
        "Merge branch 'nope' into nope\n",
        "[nope] nope: yes\n\nNote: yes\n",
        "# yes\n; nope\n; ------------------------ >8 ------------------------\nnope\n",
    ],
)
def test_a_commit_message_is_read_without_what_git_adds(message):
    check(message, "commit")
