"""The report as one HTML file. It is built as a tree, so users' text can only be text."""

from base64 import b64encode
from xml.etree.ElementTree import Element, SubElement, tostring

from lmapps.console import visible
from lmapps.evaluation.plots import Plotter
from lmapps.evaluation.results import Results
from lmapps.evaluation.tables import LEGEND, Table, correlation_table, tables

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2530; background: #fff;
       max-width: 76rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin: 2.2rem 0 .2rem; font-size: 1.2rem }
p, li { color: #4a5563; max-width: 50rem; margin: .2rem 0 .6rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .9rem; text-align: right; border-bottom: 1px solid #e3e7ec;
         white-space: nowrap }
thead th { border-bottom: 2px solid #1c2530 }
tr th:first-child { text-align: left; padding-left: 0 }
tbody th { font-weight: normal }
small { color: #667180 }
.pictures { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(21rem, 1fr)) }
figure { margin: .5rem 0 }
figcaption { font-weight: 600 }
img { width: 100% }
"""


def page(results: Results) -> str:
    html = Element("html", lang="en")
    head, body = _add(html, "head"), _add(html, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", content=_POLICY, **{"http-equiv": "Content-Security-Policy"})
    _add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", results.title)
    _add(head, "style", _STYLE)
    _add(body, "h1", results.title)
    _add(body, "p", f"{LEGEND} The plots' bars are each model's own interval.")
    if results.correlations:
        _add_table(body, correlation_table(results))
    for letter, description in results.vocabularies.items():
        if pictures := list(Plotter(results, letter).pictures()):
            _add(body, "h2", f"Vocabulary {letter}: {description}")
            gallery = _add(body, "div", **{"class": "pictures"})
            for title, svg in pictures:
                _add(figure := _add(gallery, "figure"), "figcaption", title)
                source = "data:image/svg+xml;base64," + b64encode(svg).decode()
                _add(figure, "img", src=source, alt=visible(title))
    for table in tables(results, is_brief=False):
        _add_table(body, table)
    if results.notes:
        _add(body, "h2", "Notes")
        notes = _add(body, "ul")
        for note in results.notes:
            _add(notes, "li", note)
    return "<!doctype html>\n" + tostring(html, "unicode", method="html") + "\n"


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    element.text = visible(text)
    return element


def _add_table(body: Element, table: Table) -> None:
    _add(body, "h2", table.title[0].upper() + table.title[1:])
    _add(body, "p", table.caption)
    element = _add(_add(body, "div", **{"class": "table"}), "table")
    heading, rows = _add(_add(element, "thead"), "tr"), _add(element, "tbody")
    for name in table.heading:
        _add(heading, "th", name, scope="col")
    for name, *cells in table.rows:
        _add(row := _add(rows, "tr"), "th", name, scope="row")
        for cell in cells:
            value, bracket, interval = cell.partition(" (")
            _add(_add(row, "td", value), "small", bracket + interval)
