"""Pair the spellings that SCOWL gives to one country alone with those of the other."""

import re
from collections.abc import Set

from data import packages
from lmapps.apps.spelling.typed.house.locales import AMERICAN, BRITISH, table_path

LARGEST_SIZE, EVERYDAY_SIZE = 80, 60
# Rarer words pair by chance, as "tref" does with "terf", unless they hold one of these.
_REGULAR = re.compile(
    r"....[iy][sz](?:e|ing|ation|able)|colou?r|cent(?:er|re)$|.(?:metre|litre)|^ha?emo"
)
# Words of both countries, which America also uses where Britain has another.
SHARED_TARGETS = re.compile(
    r"meters?$|^(?:check|tire|curb|program)s?$|^stor(?:y|ies)$|licens|practic"
)
# American letters, British letters, and what must follow them.
CHANGES = (
    ("or", "our", ""),
    ("er", "re", "$|s$|ly$|board|fold|piece|glass|goer"),
    ("er", "r", "ed|ing|ab"),
    ("iz", "is", "[aei]"),
    ("yz", "ys", "[aei]"),
    ("l", "ll", "[aeio]"),
    ("ll", "l", "$|s$|ment|ful"),
    ("ense", "ence", ""),
    ("e", "ae", ".."),
    ("e", "oe", ".."),
    ("log", "logue", "$|s$"),
    ("log", "logu", "e|ing"),
    ("mol", "moul", "[dt]"),
    ("sulf", "sulph", ""),
    ("skep", "scep", ""),
    ("plow", "plough", ""),
    ("gray", "grey", ""),
    ("coz", "cos", "[iy]"),
    ("check", "chequ", "er"),
    ("check", "cheque", "$|s$|book"),
    ("practic", "practis", "e|ing"),
    ("program", "programme", "$|s$"),
    ("worship", "worshipp", "[ei]"),
    ("artifact", "artefact", ""),
    ("airplane", "aeroplane", ""),
    ("aluminum", "aluminium", ""),
    ("jewelry", "jewellery", ""),
    ("mustach", "moustach", ""),
    ("pajama", "pyjama", ""),
    ("tire", "tyre", "$|s$"),
    ("story", "storey", "$"),
    ("stories", "storeys", "$"),
    ("curb", "kerb", "$|s$|s[it]"),
    ("judgment", "judgement", ""),
)
# SCOWL gives these to one country, but the other has them too, in some sense or as a habit.
RIGHT_IN_BOTH = re.compile(
    r"(?:micro|deci)meters?|pri[sz](?:e|es|ed|ing)|councill?ors?|rigors?|louvres?|checker\w*|chequers"
    r"|(?:dia|mono|pro|epi|ana|homo)log(?:ue)?s?|ochres?|molders?|manill?as?|ca?esars?|savory|eons?"
    r"|chill?i(?:es)?|marshall(?:ed|ing)|worshipp\w+|distill|\w*estheti(?:cal|cians?)"
    r"|cancellous|fayre|ecus|maters|metall?i[sz]\w+"
)
# SCOWL allows these as variants in America, where a house style seldom does.
BRITISH_ANYWAY = re.compile(r"\w+ell(?:ed|ing|ers?)|catalogu\w+|\w*mould\w*")
_FEWEST_LETTERS, _MOST_CHANGES = 4, 3


def words_of(*varieties: str, largest: int = LARGEST_SIZE) -> set[str]:
    folder = packages.debian("scowl") / "usr/share/dict/scowl"
    paths = (path for name in varieties for path in folder.glob(f"{name}-words.*"))
    texts = (packages.read(path) for path in paths if int(path.suffix[1:]) <= largest)
    return {word for text in texts for word in text.split() if re.fullmatch("[a-z]+", word)}


def counterpart(word: str, right: Set[str], changes: list[tuple[re.Pattern[str], str]]) -> str:
    """Return the word of `right` that the fewest changes lead to, or "" unless there is one."""
    forms = {word}
    for _ in range(_MOST_CHANGES):
        forms = {
            form[: found.start()] + new + form[found.end() :]
            for form in forms
            for old, new in changes
            for found in old.finditer(form)
        }
        if reached := forms & right:
            return reached.pop() if len(reached) == 1 else ""
    return ""


def table(locale: str) -> dict[str, str]:
    shared, american = words_of("english"), words_of("american")
    british = words_of("british", "british_z")
    if locale == AMERICAN:
        variants = {word for word in words_of("variant_1") if not BRITISH_ANYWAY.fullmatch(word)}
        wrong = british - american - variants
        right = (american - words_of("british")) | set(filter(SHARED_TARGETS.search, shared))
        changes = [(re.compile(f"{gb}(?={after})"), us) for us, gb, after in CHANGES]
    else:
        wrong, right = american - british - words_of("british_variant_1"), british - american
        # Oxford's -ize is British too.
        changes = [(re.compile(f"{us}(?={after})"), gb) for us, gb, after in CHANGES if us != "iz"]
    everyday = words_of("american", "british", "british_z", largest=EVERYDAY_SIZE)
    return {
        word: other
        for word in sorted(wrong - shared)
        if (word in everyday or _REGULAR.search(word)) and not RIGHT_IN_BOTH.fullmatch(word)
        if len(word) >= _FEWEST_LETTERS and (other := counterpart(word, right, changes))
    }


def main() -> None:
    for locale in AMERICAN, BRITISH:
        path = table_path(locale)
        path.parent.mkdir(exist_ok=True)
        rows = (f"{wrong}\t{right}\n" for wrong, right in table(locale).items())
        path.write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
