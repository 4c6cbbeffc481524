"""Print the words that JamSpell changes, in the form of `typos --format json`.

python -m benchmarks.peers.jamspell_changes TRAINING_TEXT KNOWN_PENALTY UNKNOWN_PENALTY PATH
"""

import json
import re
import sys
from pathlib import Path

import jamspell

ALPHABET = "abcdefghijklmnopqrstuvwxyz'"
_WORD = re.compile(r"[A-Za-z']+")
_QUOTE = re.compile(r"(?<![A-Za-z])'|'(?![A-Za-z])")


def trained_on(text: Path) -> jamspell.TSpellCorrector:
    """The model is made once, and kept beside the text."""
    corrector, model = jamspell.TSpellCorrector(), text.with_suffix(".jamspell")
    if not model.exists():
        (alphabet := text.with_suffix(".abc")).write_text(ALPHABET)
        assert corrector.TrainLangModel(str(text), str(alphabet), str(model))
    assert corrector.LoadLangModel(str(model))
    return corrector


def spelled_plainly(text: str) -> str:
    """JamSpell knows one apostrophe, and would take a quotation mark for part of a word."""
    return _QUOTE.sub(" ", text.replace("’", "'"))


def show_changes(corrector: jamspell.TSpellCorrector, path: Path) -> None:
    lines = path.read_text("utf-8").split("\n")
    text = spelled_plainly("\n".join(lines))
    fixed = "\n\n".join(map(corrector.FixFragment, text.split("\n\n")))
    versions = zip(lines, text.split("\n"), fixed.split("\n"), strict=True)
    for number, (line, before, after) in enumerate(versions, 1):
        for word, fix in zip(_WORD.finditer(before), _WORD.findall(after), strict=True):
            if word[0].lower() != fix.lower():
                offset, typo = len(line[: word.start()].encode()), line[word.start() : word.end()]
                place = {"path": str(path), "line_num": number, "byte_offset": offset}
                print(json.dumps(place | {"typo": typo, "corrections": [fix]}))


def main(text: str, known: str, unknown: str, root: str) -> None:
    corrector = trained_on(Path(text))
    corrector.SetPenalty(float(known), float(unknown))
    for path in filter(Path.is_file, [Path(root), *Path(root).rglob("*")]):
        show_changes(corrector, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
