"""LaTeX: what is read, and which words are whole."""

import pytest

from lmapps.apps.spelling.prose.markup import prose_view
from lmapps.apps.spelling.typed.protect import typed_passage
from tests.views import shown

COMMANDS = [
    (r"It is \emph{very \textbf{good}} and {\em so} on.", "It is very good and so on."),
    (r"See \cite[a b]{c d}, \ref{a b}\label{c d} and \texttt{a b}.", "See 0, 0 and 0."),
    (r"\section*[Short one]{A title}Text.", "Short one | A title | Text."),
    (r"\mychapter{key}{A title}", "A title"),
    (r"One.\footnote{A note.} Two.", "One. | A note. | Two."),
    (r"See \href{a%b c}{the guide} or \url{a%b} here.", "See the guide or 0 here."),
    (r"\hyperref[a b]{This} is \textcolor{dark red}{red}.", "This is red."),
    (r"\includegraphics[some option]{a file}\vspace*{1 cm}\input a/b Text.", "Text."),
    (r"Use \verb|{ a|, \lstinline!a b! or {\tt a b} here.", "Use 0, 0 or 0 here."),
    (r"\item[A term] Text.\\[2pt] More.", "A term | Text. | More."),
    (r"A ``word''---or~two\ldots 5\% % a comment", 'A "word"—or two… 5%'),
    (r"\lettrine[lines=2]{T}{his is} it.", "is it."),
    (r"One \iffalse not this \fi two.", "One two."),
]
UNKNOWN_COMMANDS = [
    (r"It is \unknown{some more words} here.", "It is some more words here."),
    (r"It is \unknown{name}, \other{a/b c/d} or \third{one, two}.", "It is 0, 0 or 0."),
    (r"A \term{free group} or a \term{ring}.", "A free group or a ring."),
    ("\\choice{key}{the first one}\n  {the second $x$ one}", "the first one | the second 0 one"),
    (r"\unknown[width=3cm, left]{\emph{Word}}", "Word"),
    (r"\newcommand{\name}[1]{\texttt{#1}}A \name{two words}.", "A 0."),
    (r"\newcommand\term[1]{\emph{#1}}A \term{ring}.", "A ring."),
    (r"\def\a#1{some words}\let\b\c\newenvironment{d}[1][e]{f g}{h i}Text.", "Text."),
]
MATHS = [
    (r"If $a b$, \(c d\) or $$e f$$ then \[ g h \] holds.", "If 0, 0 or 0 then 0 holds."),
    (r"If $a \text{ or $b c$ so}$ then.", "If 0 then."),
    (r"\begin{align*} a b \intertext{and so} c \text{id} \end{align*}", "0 | and so"),
    (r"So \be a b \ee holds.", "So 0 holds."),
    (r"\def\go{\begin{equation}}\def\stop{\end{equation}}So \go a b \stop on.", "So 0 on."),
    ("It costs $5.\n\nText $x$.", "It costs 5. Text 0."),
]
ENVIRONMENTS = [
    (r"\begin{conjecture}[The main one]Text.\end{conjecture}", "The main one | Text."),
    (r"\begin{theorem}[Uniqueness]Text.\end{theorem}", "Uniqueness | Text."),
    (r"\begin{figure}[htbp]\centering\caption{A cat}\end{figure}", "A cat"),
    (r"\begin{tabular}{l l}One & Two \\ \hline Three\end{tabular}", "One | Two | Three"),
    ("\\begin{own}{someKey,otherKey}\n{\\bf Some} text.\\end{own}", "Some text."),
    ("\\begin{verbatim}\na b { $ %\\end{verbatim}Text.", "Text."),
    (r"\begin{tikzpicture}\node (a) at (b);\end{tikzpicture}", "0"),
    ("\\begin{own}\nf :: a -> b\nf x = y\n\\end{own}", "0"),
    ("\\begin{own}{python}\nimport this\n\\end{own}", "0"),
    (r"\lstnewenvironment{own}{}{}\begin{own}some words\end{own}", "0"),
    (r"\newenvironment{own}{\begin{gather}}{\end{gather}}\begin{own}a b\end{own}", "0"),
    (
        "\\documentclass{a}\n\\unknown{some words}\\title{A title}\n"
        "\\begin{document}Text.\\end{document}\nsome words",
        "0 | A title | Text.",
    ),
]
BROKEN = [
    (r"Some \emph{text and } } more {", "Some text and more"),
    ("\\begin{equation} a b\n\nText.", "0 Text."),
    ("\\label{a b\nText.\\end{own}", "Text."),
    ("{" * 5000 + "Text.", "Text."),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "prose"),
    COMMANDS + UNKNOWN_COMMANDS + MATHS + ENVIRONMENTS + BROKEN,
    ids=lambda text: text[:40],
)
def test_prose_is_read_and_code_is_not(text, prose, newline):
    assert shown(text.replace("\n", newline), "latex") == prose


def checkable(text):
    passage = typed_passage(prose_view(text, "latex"))
    words = zip(passage.starts, passage.ends, passage.is_editable, strict=True)
    return [text[start:end] for start, end, is_editable in words if is_editable]


@pytest.mark.parametrize(
    "text",
    [
        *(r"word\cite{a}", r"word\footnote{}", r"word\index{a}", r"\index{a}word"),
        *(r"word~$x$", r"$x$~word", r"word---$x$", r"$x$--word", r"``word''", r"word\label{a}"),
    ],
)
def test_a_word_that_touches_markup_is_checked(text):
    assert checkable(text) == ["word"]


@pytest.mark.parametrize(
    "text",
    [
        *(r"G\"odel", r"G{\"o}del", r"\'etale", r"caf\'{e}", r"Erd\H{o}s", r"\v{C}ech"),
        *(r"Stra\ss e", r"na\"{\i}ve", r"hy\-phen", r"$n$-ary", r"$n$th", r"\emph{un}kind"),
    ],
)
def test_the_pieces_of_a_word_are_not_checked(text):
    assert checkable(f"one {text} two") == ["one", "two"]
