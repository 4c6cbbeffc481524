"""Time the reading of markup that never closes: python -m benchmarks.markup.growth"""

from benchmarks.support.timing import best_seconds, heading, row
from lmapps.apps.spelling.prose.pieces import pieces

COUNT = 2000
_WEB = (
    *("a <b holds\n", '<a b="', "<!--", "<code>", "<?php ", "<% ", "{{ ", "{% highlight a %}"),
    *("{", "{/*", "<A b={", "[a][", "\\(", "```{note}\n", "!!! a\n", "-- --\n"),
)
UNITS = {
    **dict.fromkeys(("markdown", "mdx", "quarto", "html"), _WEB),
    "rst": ("Use the `name' option.\n", "`\\", "*a ", "== ==\n", ".. a::\n"),
    "latex": (r"\a{", r"\a[", r"\[a ", r"\begin{align}", r"\verb|", r"\be "),
    "asciidoc": ("_a ", "a:b[", "<<a,", "(((a ", "a\n==\n", "|===\n|a"),
}


def seconds(text: str, markup: str) -> float:
    return best_seconds(lambda: list(pieces([text], markup)))


def main() -> None:
    heading("Markup", "Slowest unit", f"{10 * COUNT:,} of it", "Against a tenth as many")
    for markup, units in UNITS.items():
        large, unit = max((seconds(unit * 10 * COUNT, markup), unit) for unit in units)
        row(markup, repr(unit), f"{large:.2f} s", f"{large / seconds(unit * COUNT, markup):.0f}x")


if __name__ == "__main__":
    main()
