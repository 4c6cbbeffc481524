"""Print the hOCR decoder's costs that best read our own scans: python -m data.fit_page_costs"""

from data.scans import SCANS
from lmapps import NgramModel
from lmapps.apps.rerank.matching import Matcher
from lmapps.apps.rerank.page import Costs, PageDecoder
from lmapps.metrics.word_errors import word_errors
from lmapps.text.layout import Line, read_lines

PAGES, ROUNDS = 40, 2
USEFUL_ERROR_RATES = 0.06, 0.35


def plain(text: str) -> list[str]:
    """Our pages have straight quotation marks, which Tesseract may curl."""
    return text.translate(str.maketrans("“”‘’", "\"\"''")).split()


def pages() -> list[tuple[list[Line], list[str]]]:
    found = []
    for path in sorted(SCANS.glob("*.hocr")):
        lines, truth = read_lines(path.read_text()), plain(path.with_suffix(".gt.txt").read_text())
        rate = word_errors([truth], [[word.text for line in lines for word in line.words]])[
            0
        ] / len(truth)
        if USEFUL_ERROR_RATES[0] < rate < USEFUL_ERROR_RATES[1]:
            found.append((lines, truth))
    return found[:PAGES]


def main() -> None:
    scans, truths = zip(*pages(), strict=True)
    decoder = PageDecoder(Matcher(NgramModel.english()))

    def errors(costs: Costs) -> int:
        decoder.costs = costs
        return int(
            word_errors(truths, [plain(" ".join(decoder.decode(lines))) for lines in scans]).sum()
        )

    best, fewest = Costs(), errors(Costs())
    print(errors(Costs(change=1e6)), "errors as printed")
    for step in (0.5 / 1.6**number for number in range(ROUNDS)):
        for name in Costs._fields:
            for direction in (step, -step):
                while True:
                    value = getattr(best, name)
                    tried = best._replace(
                        **{name: round(value + direction * max(abs(value), 0.2), 2)}
                    )
                    if (count := errors(tried)) >= fewest:
                        break
                    best, fewest = tried, count
        print(fewest, best, flush=True)


if __name__ == "__main__":
    main()
