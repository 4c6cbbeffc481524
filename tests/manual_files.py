"""A reader's folder: a small file under every name that the manual's commands use."""

import csv
import gzip
import json
import shutil
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import sentencepiece

from lmapps import NgramModel
from lmapps.evaluation.config import EXAMPLE
from lmapps.text.files import TextFile
from tests.test_new_findings import commit, git
from tests.test_ocr import alto
from tests.test_spellfix_command import write

ROOT = Path(__file__).parents[1]
GUIDE = "# Guide\n\nYou will recieve a letter from the Quorvane office.\n"
MISREAD, PRINTED = "Tbe government made an agreernent.\n", "The government made an agreement.\n"
LABELS = "-|ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def make_files():
    """Fill the current folder."""
    for make in (_prose, _corpora, _scans, _lists, _logits, _labelled_texts):
        make()
    shutil.copytree(ROOT / "data/samples", "data/samples")


def _write_each(names, text):
    for name in names.split():
        write(name, text)


def _json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _bundled(name):
    return TextFile(EXAMPLE.with_name(name))


def _prose():
    """A repository in which one typo is old and the others are new."""
    write("docs/old.md", "We met a secnd time.\n")
    commit()
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    _write_each("docs/guide.md report.txt", GUIDE)
    write("docs/words.txt", "Okoro\n")
    write("src/count.py", "# Retrun the number of lines.\n")
    write("romans/un.txt", "Il a été à Paris.\nElle a un café à midi.\n")
    write("lettre.txt", "Il a ete a Paris.\n")


def _corpora():
    paragraphs = list(islice(filter(None, _bundled("dev.txt.gz").lines()), 60))
    train, dev, test = paragraphs[:30], paragraphs[30:40], paragraphs[40:]
    text = "\n\n".join([*train, "It was Monday."])
    _write_each("train.txt book.txt wiki.txt books/a.txt medical/a.txt", text)
    _write_each("dev.txt notes.txt", "\n\n".join(dev))
    write("test.txt", "\n\n".join(test))
    documents = [{"text": each} for each in [*test, "31 4159 26 5358"]]
    _write_each("docs.jsonl crawl/a.jsonl crawl/b.jsonl", _json_lines(documents))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(documents), "shard.parquet")
    NgramModel.train(text).save("mine.lm")
    shutil.copy("mine.lm", "wiki.lm")
    shutil.copy(ROOT / "tests/saved/kenlm.binary", "en.arpa.bin")
    sentencepiece.SentencePieceTrainer.train(
        input="wiki.txt", model_prefix="en.sp", vocab_size=200, minloglevel=2
    )


def _scans():
    _write_each("scan.txt scans/a.txt raw.txt", MISREAD)
    write("corrected.txt", PRINTED)
    write("scan.xml", alto(MISREAD.split()))
    page = gzip.decompress((ROOT / "data/samples/page.hocr.gz").read_bytes()).decode()
    _write_each("page.hocr pages/a.hocr", page)


def _lists():
    lists = list(islice(_bundled("speech.dev.jsonl.gz").lines(), 50))
    write("nbest.jsonl", (ROOT / "data/samples/speech.jsonl").read_text())
    write("dev.jsonl", "\n".join(lists[:20]))
    _write_each("test.jsonl lists.jsonl", "\n".join(lists[20:40]))
    write("said.txt", "\n".join(json.loads(each)["reference"] for each in lists[40:]))


def _logits():
    said = ["THE CAT SAT", "IT WAS A FINE DAY", "ASK OKORO", "WE WENT HOME", "SHE CAME"]
    for number, text in enumerate(said):
        frames = [LABELS.index(label) for label in "-".join(text.replace(" ", "|"))]
        for folder in map(Path, ("logits", "dev", "test")):
            folder.mkdir(exist_ok=True)
            np.save(folder / f"{number}.npy", 10 * np.eye(len(LABELS))[frames])
    shutil.copy("logits/2.npy", "clip.npy")
    write("vocab.json", json.dumps({label: at for at, label in enumerate(LABELS)}))
    write("truth.txt", "\n".join(f"{number} {text}" for number, text in enumerate(said)))
    write("names.txt", "Okoro\n")


def _labelled_texts():
    nouns = ["film", "cast", "plot", "script", "song"]
    views = {"pos": ["fine", "good", "moving"], "neg": ["dull", "bad", "slow"]}
    rows = [(f"a {word} {noun}", view) for noun in nouns for view in views for word in views[view]]
    unseen = [(f"so very {word}", view) for view in views for word in views[view]]
    for names, table in (
        ("reviews.csv reviews.train.csv", [*rows, ("a fine, good, moving play", "neg")]),
        ("few.csv", rows[:6]),
        ("test.csv reviews.test.csv new.csv", unseen),
    ):
        for name in names.split():
            with Path(name).open("w", newline="") as file:
                csv.writer(file).writerows([("text", "label"), *table])
    write("many.txt", "\n".join(text for text, _ in rows[6:]))
