"""Tesseract often has the right letter as its second choice; the language model finds it."""

import gzip

from explain import SAMPLES

from lmapps import Reranker
from lmapps.text.layout import read_lines

hocr = gzip.decompress((SAMPLES / "page.hocr.gz").read_bytes()).decode()
reranker = Reranker()
(model,) = reranker.models
for line, best in zip(read_lines(hocr), reranker.read_page(hocr), strict=True):
    printed = " ".join(word.text for word in line.words)
    print("            log10 P")
    for name, text in (("Tesseract", printed), ("Reranked", best)):
        print(f"{name:10} {model.score(text):8.1f}  {text}")
