"""Three public-domain novels that nothing built in has learned from."""

import re
import zlib
from collections.abc import Iterator

from data import packages

MOST_WORDS = 75_000  # so that the books weigh about the same
_SLURS = re.compile("nigg|negro|injun|half-breed", re.I)  # the tour samples from this text
_R_STRING = re.compile(rb"\0[\0-\4][\0\x80]\x09\0\0\0.([^\0]*)", re.S)  # flags, length, text


def books() -> dict[str, list[str]]:
    """Return each book's paragraphs."""
    texts = {
        "Northanger Abbey": _austen("NORTHANGER ABBEY"),
        "Pride and Prejudice": _austen("PRIDE AND PREJUDICE"),
        "Tom Sawyer": _twain(),
    }
    return {title: list(_paragraphs(text)) for title, text in texts.items()}


def _paragraphs(text: str) -> Iterator[str]:
    story, count = re.split(r"(?im)^chapter [1I]$", text, maxsplit=1)[1], 0
    for paragraph in re.split(r"\n\s*\n", story):
        words = paragraph.replace("_", "").split()
        is_prose = len(words) > 3 and not paragraph.isupper() and not _SLURS.search(paragraph)
        if is_prose and (count := count + len(words)) <= MOST_WORDS:
            yield " ".join(words)


def _austen(title: str) -> str:
    """R's database is a series of deflated objects, each after its length. These are of lines."""
    folder = packages.debian("r-cran-janeaustenr") / "usr/lib/R/site-library/janeaustenr"
    data = (folder / "data/Rdata.rdb").read_bytes()
    while True:
        stream = zlib.decompressobj()
        text = b"\n".join(_R_STRING.findall(stream.decompress(data[4:]))).decode()
        if text.startswith(title):
            return text
        data = stream.unused_data


def _twain() -> str:
    folder = packages.debian("golang-github-klauspost-compress-dev")
    (path,) = folder.rglob("compress/testdata/Mark.Twain-Tom.Sawyer.txt")
    return packages.read(path).replace("\r", "").partition("End of the Project")[0]
