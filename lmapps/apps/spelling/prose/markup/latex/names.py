"""What LaTeX's commands and environments do with their text: known, defined, or guessed."""

import re
from enum import Enum, auto
from functools import lru_cache

from lmapps.apps.spelling.prose.markup.scanning import SAMPLE_LENGTH, is_running_text

MAX_NESTING = 12  # also bounds how often an unclosed brace makes the same text be searched


def _group(depth: int) -> str:
    inner = f"|{_group(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\%]++|\\(?:url|href)\{{[^{{}}\n]*+}}|\\(?s:.)|%.*+{inner})*+}}"


GROUP = _group(MAX_NESTING)


class Role(Enum):
    INLINE = auto()
    """Its last argument is part of the sentence around it."""
    APART = auto()
    """Its arguments are prose of their own."""
    CODE = auto()
    """It and its arguments take a word's place."""
    CITATION = auto()
    """Like code, but it is no part of a word that it touches."""
    SETTING = auto()
    """It and its arguments print nothing."""
    SWITCH = auto()
    """It prints nothing, and takes no arguments."""
    SPACE = auto()
    BREAK = auto()
    ELLIPSIS = auto()
    UNKNOWN = auto()


# The first pattern that matches a command's whole name gives its role.
_COMMANDS = {
    Role.INLINE: r"emph|text(?:bf|it|sl|sc|sf|rm|up|md|normal|color|quote)?|underline|uline|sout"
    r"|enquote|[mfh]box|(?:make|frame|par|raise|f?color|scale|resize|rotate)box|href|hyperref"
    r"|hyper(?:link|target)|multi(?:column|row)|alert|structure|centerline|Make(?:Upp|Low)ercase",
    Role.APART: r"\w*(?:title|chapter|section|paragraph|caption)|(?:add)?part|addchap|addsec"
    r"|(?:foot|end|side|margin)note(?:text)?|marginpar|thanks|(?:short)?intertext|epigraph",
    Role.SETTING: r"label|index|glossary|nocite|[vh]space|[vh]?phantom|color|rule|c(?:mid)?(?:line"
    r"|rule)|input|include\w*|\w*import|subfile|use\w+|RequirePackage|bibliography\w*|bibitem"
    r"|add\w+|\w*(?:setup|set|style|counter|length)|set[a-z]+|graphicspath|pagenumbering|author"
    r"|font(?:size|family|series|shape)|footnotemark|(?:lst)?input\w+|hyphenation|selectlanguage"
    r"|Declare\w+|(?:re)?new(?:theorem|columntype|if)|definecolor|pgf\w+|tikz\w*|Define\w+",
    Role.CITATION: r"\w*[cC]ite\w*|\w*ref(?:range)?",
    Role.CODE: r"\w*(?:code|tt|verb|url|path|file|math|inline)|(?:math|code|lst|mint)\w+|[gG]ls\w*"
    r"|ac[slfp]{0,2}|acr\w+|SI|si|qty|unit|num|ce|cmd|cs|kbd|foreignlanguage|text(?:sub|super)script"
    r"|xymatrix|(?i:package|pkg|macro|command|env|environment|option|class|var|variable)(?:name)?",
    Role.SWITCH: r"em|bf|it|rm|sf|sl|sc|\w+(?:series|shape|family)|normal(?:font|size)|tiny|small"
    r"|(?:script|footnote)size|[lL]arge|LARGE|[hH]uge|(?:no)?indent|centering|ragged\w+|protect"
    r"|relax|xspace|sloppy|selectfont|(?:no|allow)break|ignorespaces|unskip|tightlist|else|fi|[@/!]",
    Role.SPACE: r"q?quad|[hv]fill?|(?:en|thin)?space|linebreak|slash|[\s,;:]",
    Role.BREAK: r"par|newline|(?:new|clear(?:double)?)page|pagebreak|(?:small|med|big)skip|hline"
    r"|(?:top|mid|bottom)rule|tableofcontents|appendix|and|[=>]",
    Role.ELLIPSIS: r"l?dots|textellipsis",
}
_COMMAND_ROLES = [(re.compile(names), role) for role, names in _COMMANDS.items()]
# How many arguments come before an inline command's text.
LEADING_ARGUMENTS = {
    **dict.fromkeys(("href", "hyperlink", "hypertarget", "textcolor", "colorbox", "parbox"), 1),
    **dict.fromkeys(("raisebox", "scalebox", "rotatebox"), 1),
    **dict.fromkeys(("multicolumn", "multirow", "fcolorbox", "resizebox"), 2),
}

VERBATIM_ENVIRONMENT = re.compile(
    r"(?i)verb|lst|minted|code|alltt|^comment$|filecontents|^(?:shaded|highlighting|sage\w+|asy)$"
)
_FORMAL_ENVIRONMENT = re.compile(
    r"(?i)math|^d?(?:equation|cases|split)|eqn|align|gather|multline|array|matrix|tikz|pgf"
    r"|picture|diagram|^xy$|^cd$|tree$|forest|^axis$|algorithmic|grammar|thebibliography"
)
_PROSE_ENVIRONMENT = re.compile(
    r"document|abstract|itemize|enumerate|description|quot(?:e|ation)|verse|center|flush|figure"
    r"|table$|tabular|minipage|frame|theorem|lemma|proof|definition|corollary|proposition|remark"
    r"|subequations|algorithm$"
)

_DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?new|provide)command\*?|[egx]?def)\s*\{?\\(?P<command>[a-zA-Z]+)}?"
    r"[^{}\n]{0,40}\s*\{(?=(?P<expansion>.{0,80}))"
    r"|\\(?:(?:re)?newenvironment\*?\s*|NewEnviron|NewDocumentEnvironment(?=(?P<has_signature>)))"
    r"\{(?P<environment>[\w*]+)}"
    rf"(?(has_signature)\s*\{{[^\n]{{0,40}}?}})[^{{}}]{{0,60}}(?P<opening>{GROUP})"
    r"|\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting)\s*\{(?P<listing>\w+)"
    r"|\\newminted\[(?P<minted>\w+)"
)
_WRAPPER = re.compile(r"[{\s]*(?:\\(\w+)[{\s]*#1|(\$|\\ensuremath|\\tt|\\lstinline|\\mintinline))")
_EMPHASES = {"emph", "textit", "textbf"}  # other faces are as often used for names
_BEGIN_OR_END = re.compile(r"\\(begin|end)\s*\{([\w*]+)}")
_LEAVES_PROSE = re.compile(r"\\(?:\[|\(|[vV]erbatim|ttfamily|tt\b|equation|align|comment)")

_NOT_TEXT = re.compile(
    r"(?s)\$\$.*?(?:\$\$|\Z)|\$[^$]*\$?|\\\[.*?(?:\\]|\Z)|\\\(.*?(?:\\\)|\Z)|\\begin\b.*|%[^\n]*"
    r"|\\(?:[a-zA-Z]+|.)\*?(?:\[[^\]]*]?|\{(?:[^{}]|\{[^{}]*}?)*}?)*|[{}~&]"
)
_SYMBOL = re.compile(r"[=_^|<>#]+|::|\w\(|\);|[a-z][A-Z]")
_FUNCTION_WORD = re.compile(r"(?i)\b(?:the|of|is|and|to|that|we|are|be|this|an|by|it|with|for)\b")
_LANGUAGE = re.compile(
    r"(?i)\s*[{\[](?:language=)?(?:c|cpp|c\+\+|haskell|python|java|scala|ocaml|rust|bash|sh|sql"
    r"|lisp|javascript|js|json|xml|html|text|console)[,}\]]"
)
_OPENING_ARGUMENTS = re.compile(r"\A(?: ?\{[^{}]*}| ?\[[^\[\]]*])+")
WORDS_TO_A_SYMBOL = 12  # prose has more, and code fewer


@lru_cache(4096)
def command_role(name: str) -> Role:
    return next((role for names, role in _COMMAND_ROLES if names.fullmatch(name)), Role.UNKNOWN)


@lru_cache(4096)
def holds_prose(environment: str) -> bool | None:
    """None for an environment whose name does not tell."""
    if VERBATIM_ENVIRONMENT.search(environment) or _FORMAL_ENVIRONMENT.search(environment):
        return False
    return True if _PROSE_ENVIRONMENT.search(environment) else None


class Definitions:
    """What a document's own definitions say about its commands and environments."""

    def __init__(self, text: str) -> None:
        self.roles: dict[str, Role] = {}
        self.holds_prose: dict[str, bool] = {}
        # Abbreviations for the two ends of a formula. These are customary.
        self.openers = {"be", "beq", "bea", "beqa", "beqn"}
        self.closers = {"ee", "eeq", "eea", "eeqa", "eeqn"}
        for found in _DEFINITION.finditer(text):
            if found["command"]:
                self._define_command(found["command"], found["expansion"])
            elif not found["environment"]:
                self.holds_prose[found["listing"] or found["minted"]] = False
            elif _opens_formal_text(found["opening"]):
                self.holds_prose[found["environment"].rstrip("*")] = False

    def _define_command(self, name: str, expansion: str) -> None:
        self.openers.discard(name)
        if edge := _BEGIN_OR_END.match(expansion):
            if holds_prose(edge[2]) is False and expansion[edge.end() :].startswith("}"):
                (self.openers if edge[1] == "begin" else self.closers).add(name)
        elif wrapper := _WRAPPER.match(expansion):
            role = command_role(wrapper[1]) if wrapper[1] else Role.CODE
            if role in (Role.CODE, Role.CITATION) or wrapper[1] in _EMPHASES:
                self.roles[name] = role


def _opens_formal_text(opening: str) -> bool:
    depth = sum(
        1 if edge == "begin" else -1
        for edge, name in _BEGIN_OR_END.findall(opening)
        if holds_prose(name) is False
    )
    return depth > 0 or opening.count("$") % 2 == 1 or _LEAVES_PROSE.search(opening) is not None


def bare_text(source: str) -> str:
    """Return the start of `source`, without its maths, its commands and their arguments."""
    return _NOT_TEXT.sub(" ", source[:SAMPLE_LENGTH])


def is_text_argument(bare: str) -> bool:
    is_key_list = "," in bare and all(len(key.split()) < 2 for key in bare.split(","))
    return is_running_text(bare) and not is_key_list and not _is_symbolic(bare)


def are_formal(bodies: list[str]) -> bool:
    """Whether these uses of an environment plainly hold code or maths."""
    contents = " ".join(bare_text(_OPENING_ARGUMENTS.sub("", body)) for body in bodies)
    return any(map(_LANGUAGE.match, bodies)) or _is_symbolic(contents)


def _is_symbolic(bare: str) -> bool:
    symbols = len(_SYMBOL.findall(bare))
    is_dense = symbols * WORDS_TO_A_SYMBOL > len(bare.split())
    return is_dense and symbols > len(_FUNCTION_WORD.findall(bare))
