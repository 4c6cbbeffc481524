"""Find the hOCR decoder's costs that best read our own scans."""

import json

from data.scans import SCANS
from lmapps import NgramModel
from lmapps.apps.rerank.matching import Matcher
from lmapps.apps.rerank.page import COSTS_FILE, Costs, PageDecoder
from lmapps.metrics.word_errors import word_error_rate, word_errors
from lmapps.text.layout import Line, read_lines

PAGES, ROUNDS = 40, 2
USEFUL_ERROR_RATES = 6, 35
FIRST_GUESS = Costs(
    scale=0.25,
    clipped=16.0,
    rank=1.5,
    skip=5.0,
    skip_mark=3.0,
    lone_quote=1.0,
    change=0.89,
    edit=3.5,
    unknown=1.0,
    unknown_letter=0.3,
    unknown_name=-0.5,
    misshapen=2.0,
    stop_before_small=2.5,
    run_on=3.75,
)


def plain(text: str) -> list[str]:
    """Our pages have straight quotation marks, which Tesseract may curl."""
    return text.translate(str.maketrans("“”‘’", "\"\"''")).split()


def pages() -> list[tuple[list[Line], list[str]]]:
    found = []
    for path in sorted(SCANS.glob("*.hocr")):
        lines, truth = read_lines(path.read_text()), plain(path.with_suffix(".gt.txt").read_text())
        rate = word_error_rate([truth], [[word.text for line in lines for word in line.words]])
        if USEFUL_ERROR_RATES[0] < rate < USEFUL_ERROR_RATES[1]:
            found.append((lines, truth))
    return found[:PAGES]


def main() -> None:
    scans, truths = zip(*pages(), strict=True)
    decoder = PageDecoder(Matcher(NgramModel.english()), FIRST_GUESS)

    def errors(costs: Costs) -> int:
        decoder.costs = costs
        return int(
            word_errors(truths, [plain(" ".join(decoder.decode(lines))) for lines in scans]).sum()
        )

    best, fewest = FIRST_GUESS, errors(FIRST_GUESS)
    print(errors(best._replace(change=1e6)), "errors as printed")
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
    COSTS_FILE.write_text(json.dumps(best._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    main()
