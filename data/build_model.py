"""Build the built-in language model."""

import json
import subprocess
import sys

from data import packages, sphinx, word_lists
from data.build_texts import PARTS, is_manual, write_prose
from data.packages import WORK
from lmapps import load
from lmapps.english import FOLDER
from lmapps.lm.builtin import pack

LOWEST_UNLISTED_ZIPF = 2.5


def write_word_counts() -> None:
    frequencies = word_lists.english_zipfs()
    typos = {typed for typed, _ in word_lists.misspellings()}
    common = {word for word, zipf in frequencies.items() if zipf >= LOWEST_UNLISTED_ZIPF} - typos
    listed = {w for w in word_lists.listed_words() if w in frequencies or not w.endswith("'s")}
    counts = (
        f"{word}\t{10 ** frequencies.get(word, 0.5):.0f}\n" for word in sorted(listed | common)
    )
    (WORK / "words.counts").write_text("</s>\t50000000\n" + "".join(counts), encoding="utf-8")


def write_heldout_sample() -> None:
    """Each document has an equal say, whatever its length; everyday text has more than manuals."""
    documents = json.loads((WORK / "heldout.json").read_text()).items()
    samples = ((name, texts[: 3 if is_manual(name) else 200]) for name, texts in documents)
    write_prose(WORK / "heldout.sample", samples)


def lmapps(command: str) -> None:
    subprocess.run([sys.executable, "-m", "lmapps", *command.split()], cwd=WORK, check=True)


def main() -> None:
    write_word_counts()
    write_heldout_sample()
    binary = packages.pypi("pocketsphinx") / "pocketsphinx/model/en-us/en-us.lm.bin"
    sphinx.write_arpa(binary, WORK / "sphinx.arpa")
    lmapps("convert sphinx.arpa sphinx.lm --tokenizer words")
    for part in PARTS:
        lmapps(f"train {part}.txt -o {part}.lm --min-count 2 --prune 0,0,1")
    lmapps(
        "train words.counts -o words.lm --counts --order 1 --smoothing laplace --tokenizer words"
    )
    parts = " ".join(f"{part}.lm" for part in ("sphinx", *PARTS, "words"))
    lmapps(f"mix {parts} --heldout heldout.sample -o english.lm")
    pack(load(WORK / "english.lm").archive(), FOLDER / "model.packed")


if __name__ == "__main__":
    main()
