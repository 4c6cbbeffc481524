"""Set clean text in narrow columns and misread it, as older OCR engines misread worn type."""

import random
import re

# Shapes that look alike in print, the likelier misreadings first. Model-written.
LOOKALIKES = {
    "e": "o c a s t i r « u",
    "a": "n u s o i e ii « d .i",
    "o": "a e c u n 0 i ( » ii",
    "c": "e o r t i ( <",
    "n": "u a ii i o r m h it ri ti ll",
    "u": "n ii a o i ti v ll",
    "h": "b li n l i k ii ti u Ii lt ln",
    "i": "l t 1 ! j r I í ; f",
    "l": "i 1 t I ! j f | ] )",
    "t": "l i f r 1 ! j c ( I",
    "r": "i t l f ' n v x",
    "s": "a e n » 8 i h x * b 3 f",
    "m": "in rn ni n iu ra ui nn tn ro tu",
    "w": "v vv n u « \\v xv m tv",
    "d": "il cl ti l a tl J i o <l 4",
    "b": "h l t li ti u o",
    "f": "t l i r ( ! I j",
    "g": "s e c z y ç ^ j r k",
    "y": "v j r } i t >",
    "v": "y r x \\ i t",
    "p": "n o i j u r y",
    "k": "h li lc t x",
    "j": "i J ] )",
    "fi": "ii li h n A ﬁ ti",
    "fl": "tl ll H ﬂ A",
    "ff": "tf fl ll If ﬀ",
    "li": "h H b U",
    "ll": "U H II n il",
    "in": "m iu tn ln",
    "rn": "m",
    "ri": "n d",
    "ni": "m",
    "cl": "d",
    "th": "tb tli di lh ih",
    "nd": "mi ml",
    "ti": "h U n",
    "T": "I 1 l F Y",
    "I": "1 l T J !",
    "H": "II Il U M B",
    "M": "H N ll JI SI",
    "W": "V VV AV \\V",
    "E": "B K F L",
    "B": "H R E D",
    "R": "B K H It Il",
    "C": "O G 0 ( L",
    "G": "O C Q 0",
    "O": "0 U C Q",
    "D": "U O I) B",
    "S": "8 B H 5 s",
    "N": "X K V",
    "A": "4 \\ Λ",
    "L": "I I. 1",
    "P": "F I' l'",
    "F": "P K E",
}
SPECKS = ["i", "I", "j", "l", "|", "t", "r", "a", "J", "f", "^", ".", "-", "'", "ii", "v", "s"]


def typeset(text: str, width: int, rng: random.Random) -> str:
    """Wrap `text`, hyphenating some long words."""
    lines, line = [], ""
    for word in text.split():
        room = width - len(line)
        if len(word) > room and line:
            cuts = [
                m.end()
                for m in re.finditer(r"[a-z][aeiou][a-z]?(?=[^aeiou][a-z]{2})", word[: room + 3])
            ]
            cut = cuts[-1] if cuts and word.isalpha() and rng.random() < 0.7 else 0
            lines.append(line + word[:cut] + "-" if cut else line.rstrip())
            line, word = "", word[cut:]
        line += word + " "
    return "\n".join([*lines, line.rstrip()])


def misread(page: str, rate: float, rng: random.Random) -> str:
    """Return `page` with about `rate` of its letters misread. Each page has faults of its own."""
    habits = {shape: rng.gammavariate(0.7, 1 / 0.7) for shape in LOOKALIKES}
    ways = {shape: others.split() for shape, others in LOOKALIKES.items()}
    weights = {
        s: [rng.gammavariate(0.8, 1) / rank**1.2 for rank in range(1, len(w) + 1)]
        for s, w in ways.items()
    }
    specks, lost_hyphens = (rng.gammavariate(0.5, 2) * rate * factor for factor in (2, 6))

    def word(match: re.Match[str]) -> str:
        wear = rate * rng.gammavariate(0.6, 1 / 0.6)  # damage comes in patches
        text, at = "", 0
        while at < len(match[0]):
            pair = match[0][at : at + 2]
            shape = pair if pair in ways and rng.random() < wear * habits[pair] else pair[0]
            at += len(shape)
            if len(shape) > 1 or (shape in ways and rng.random() < wear * habits[shape]):
                shape = rng.choices(ways[shape], weights[shape])[0]
            elif rng.random() < wear * 0.2 and len(match[0]) > 2:
                shape = rng.choices(("", shape + " ", shape + rng.choice(".,'-^il")), (5, 3, 2))[0]
            text += shape
        return text

    if rate and rng.random() < 0.15:  # an engine or a PDF that has no ligatures
        page = re.sub("ff[il]|f[fil]", rng.choice(("", "", " ")), page)
    lines = []
    for line in re.sub(r"[A-Za-z]+", word, page).split("\n"):
        line = re.sub(" ", lambda _: "" if rng.random() < rate * 0.12 else " ", line)
        if line.endswith("-") and rng.random() < lost_hyphens:
            line = line[:-1] + rng.choice(("", "", "", ".", ","))
        if rng.random() < specks:
            line = f"{rng.choice(SPECKS)} {line}"
        if rng.random() < specks:
            line = f"{line} {rng.choice(SPECKS)}"
        lines.append(line)
    return "\n".join(lines)
