"""Turn the sources into the plain texts that the later steps learn from."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from data import corpora
from data.packages import WORK
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.correct.passage import Case

PARTS = {
    "general": corpora.general_text,
    "novels": corpora.novels,
    "docs": corpora.software_docs,
    "technical": corpora.technical_text,
}


def is_manual(name: str) -> bool:
    source = name.partition("/")[0]
    return "-doc" in source or source == "metamath"


def is_held_out(name: str) -> bool:
    """Keep some whole documents out of the model: to weight its parts, and to fit the corrector."""
    one_in = 3 if name.startswith("masc/") else 30 if is_manual(name) else 0
    return name == "gutenberg/bryant-stories" or bool(
        one_in and zlib.crc32(name.encode()) % one_in == 0
    )


def write_prose(path: Path, documents: Iterable[corpora.Document]) -> None:
    text = "".join(f"{paragraph}\n\n" for _, paragraphs in documents for paragraph in paragraphs)
    path.write_text(text, encoding="utf-8")
    print(f"{path.name}: {len(text.split()):,} words", flush=True)


def words_by_manual(documents: Iterable[corpora.Document]) -> dict[str, Counter[str]]:
    """Count the words of each manual's prose, other than names and identifiers."""
    texts, counts = defaultdict(list), {}
    for name, paragraphs in documents:
        texts[name.partition("/")[0]] += paragraphs
    for manual, paragraphs in texts.items():
        passage = typed_passage("\n\n".join(paragraphs))
        types = passage.type_ids[passage.is_editable & (passage.cases == Case.LOWER)].tolist()
        counts[manual] = Counter(map(passage.types.words.__getitem__, types))
    return counts


def main() -> None:
    held_out, kept = [], []
    for part, source in PARTS.items():
        documents = list(corpora.without_repeats(source()))
        held_out += [document for document in documents if is_held_out(document[0])]
        documents = [document for document in documents if not is_held_out(document[0])]
        write_prose(WORK / f"{part}.txt", documents)
        kept += documents
    (WORK / "heldout.json").write_text(json.dumps(dict(held_out)))
    counts = words_by_manual(document for document in kept if is_manual(document[0]))
    (WORK / "manual_words.json").write_text(json.dumps(counts))


if __name__ == "__main__":
    main()
