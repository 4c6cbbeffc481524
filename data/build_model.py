"""Build the built-in language model: python -m data.build_model"""

import json
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path

from data import corpora, packages, sphinx, word_lists
from data.packages import WORK
from lmapps import load
from lmapps.english import FOLDER
from lmapps.lm.builtin import pack

PARTS = {"general": corpora.general_text, "novels": corpora.novels, "docs": corpora.software_docs}
LOWEST_UNLISTED_ZIPF = 2.5


def is_held_out(name: str) -> bool:
    """Keep some whole documents out of the model: to weight its parts, and to fit the corrector."""
    one_in = 3 if name.startswith("masc/") else 30 if "-doc" in name else 0
    return name == "gutenberg/bryant-stories" or bool(
        one_in and zlib.crc32(name.encode()) % one_in == 0
    )


def write_prose(path: Path, documents: Iterable[corpora.Document]) -> None:
    text = "".join(f"{paragraph}\n\n" for _, paragraphs in documents for paragraph in paragraphs)
    path.write_text(text, encoding="utf-8")
    print(f"{path.name}: {len(text.split()):,} words")


def write_texts() -> None:
    held_out = []
    for part, source in PARTS.items():
        documents = list(corpora.without_repeats(source()))
        held_out += [document for document in documents if is_held_out(document[0])]
        write_prose(WORK / f"{part}.txt", (each for each in documents if not is_held_out(each[0])))
    (WORK / "heldout.json").write_text(json.dumps(dict(held_out)))
    # Each document has an equal say, whatever its length; everyday text has more than manuals.
    samples = [(name, paragraphs[: 8 if "-doc" in name else 150]) for name, paragraphs in held_out]
    write_prose(WORK / "heldout.txt", samples)

    frequencies = word_lists.zipf_frequencies("en")
    typos = {typed for typed, _ in word_lists.misspellings()}
    common = {word for word, zipf in frequencies.items() if zipf >= LOWEST_UNLISTED_ZIPF} - typos
    listed = {w for w in word_lists.listed_words() if w in frequencies or not w.endswith("'s")}
    counts = (
        f"{word}\t{10 ** frequencies.get(word, 0.5):.0f}\n" for word in sorted(listed | common)
    )
    (WORK / "words.counts").write_text("</s>\t50000000\n" + "".join(counts), encoding="utf-8")


def lmapps(command: str) -> None:
    subprocess.run([sys.executable, "-m", "lmapps", *command.split()], cwd=WORK, check=True)


def copy_licences() -> None:
    """These sources ask that their notices travel with what is made from them."""
    notices = {
        "sphinx": next(packages.pypi("pocketsphinx").glob("*.dist-info/licenses/LICENSE")),
        "wordnet": packages.debian("dict-wn") / "usr/share/doc/dict-wn/copyright",
        "scowl": packages.debian("scowl") / "usr/share/doc/scowl/copyright",
    }
    (FOLDER / "licences").mkdir(exist_ok=True)
    for name, path in notices.items():
        shutil.copyfile(path, FOLDER / "licences" / f"{name}.txt")


def main() -> None:
    copy_licences()
    write_texts()
    binary = packages.pypi("pocketsphinx") / "pocketsphinx/model/en-us/en-us.lm.bin"
    sphinx.write_arpa(binary, WORK / "sphinx.arpa")
    lmapps("convert sphinx.arpa sphinx.lm --tokenizer words")
    for part in PARTS:
        lmapps(f"train {part}.txt -o {part}.lm --min-count 2 --prune 0,0,1")
    lmapps(
        "train words.counts -o words.lm --counts --order 1 --smoothing laplace --tokenizer words"
    )
    lmapps(
        "mix sphinx.lm general.lm novels.lm docs.lm words.lm --heldout heldout.txt -o english.lm"
    )
    pack(load(WORK / "english.lm"), FOLDER / "model.packed")


if __name__ == "__main__":
    main()
