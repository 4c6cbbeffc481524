"""Set clean text in narrow columns and misread it, as older OCR engines misread worn type."""

import random
import re

from lmapps.correct.propose.lexicon import Trait, english_lexicon
from lmapps.text.vocabulary import UNKNOWN

# Shapes that look alike in print, the likelier misreadings first. Model-written.
LOOKALIKES = {
    "e": "o c a s t i r « u n - l 0 ( f p",
    "a": "n u s o i e ii « d .i t c h x ,i r 4 ¡i m",
    "o": "a e c u n 0 i ( » ii t r s d q b p",
    "c": "e o r t i ( < a s u l",
    "n": "u a ii i o r m h it ri ti ll v x e s tt 11 >",
    "u": "n ii a o i ti v ll m it tt w e 11",
    "h": "b li n l i k ii ti u Ii lt ln H d t m a o 1i )i",
    "i": "l t 1 ! j r I ; f ¡ a u e n : ' s .",
    "l": "i 1 t I ! j f | ] ) ' r J d h [ /",
    "t": "l i f r 1 ! j c ( I e s ' o u k * -",
    "r": "i t l f ' n v x c e s j 1 - z : ?",
    "s": "a e n » 8 i h x * b 3 f « o 9 5 B H R c t r - =",
    "m": "in rn ni n iu ra ui nn tn ro tu iii u w ii ru ln",
    "w": "v vv n u « \\v xv m tv » iv yv av vi W ir \\ ii",
    "d": "il cl ti l a tl J i o <l 4 u ri el (l n ii ci rl <i",
    "b": "h l t li ti u o d i l> I) D n 6 s",
    "f": "t l i r ( ! I j 1 ' c £ [",
    "g": "s e c z y ç ^ j r k a i n u q j; t K R B £ p o",
    "y": "v j r } i t > ) x \\ ^ j' 3' / s",
    "v": "y r x \\ i t w u > n e c s l",
    "p": "n o i j u r y i> |> ii t h b D f v ji",
    "k": "h li lc t x l i b K ic lt",
    "j": "i J ] ) l 1 ; y",
    "q": "g o a ij u n",
    "x": "v \\ r z s i t",
    "z": "s r / i 7 x /.",
    "fi": "ii li h n A ﬁ ti fl ll",
    "fl": "tl ll H ﬂ A fi",
    "ff": "tf fl ll If ﬀ fi H",
    "li": "h H b U u",
    "ll": "U H II n il u",
    "il": "U H d u",
    "in": "m iu tn ln",
    "rn": "m",
    "ri": "n d",
    "ni": "m",
    "ur": "m in",
    "cl": "d",
    "th": "tb tli di lh ih Hi U ll",
    "nd": "mi ml",
    "ti": "h U n u",
    "it": "u n ll",
    "T": "I 1 l F Y 'I 'l J 7 r",
    "I": "1 l T J ! i L f",
    "J": "I 1 l T .1 .I j",
    "H": "II Il U M B 11 K N R lI",
    "M": "H N ll JI SI AI Al 11 VI U Jl",
    "W": "V VV AV \\V Vi M w \\\\ N",
    "V": "Y A \\ T v",
    "Y": "V T I 1 \\",
    "E": "B K F L I 1 R P T H",
    "B": "H R E D Il II U I) 13 li",
    "R": "B K H It Il E U P li 11",
    "C": "O G 0 ( L c U Q",
    "G": "O C Q 0 (i U ( 6",
    "O": "0 U C Q G D o",
    "D": "U O I) B 1) I> 0 T) P",
    "S": "8 B H 5 s b h 3 R",
    "N": "X K V M H W",
    "A": "4 \\ Λ V X 1 .\\",
    "L": "I I. 1 l T E I,",
    "P": "F I' l' r T 1' I V",
    "F": "P K E I 1 T l' I' V",
    "K": "R E Iv X k h",
    "U": "O D V L II Ü",
}
# An engine that knows many languages takes dirt above a letter for an accent.
ACCENTED = {"a": "áàâäã", "e": "éèêë", "i": "íìîï", "o": "óòôö", "u": "úùûü", "c": "ç", "n": "ñ"}
# Badly worn letters keep little but their height.
HEIGHTS = "acemnorsuvwxz", "bdfhiklt", "gjpqy", "ABCDEFGHIJKLMNOPRSTUVWY"
BLOTS = "«»*^-.,'\"<>•■;:!?()/\\|_~=&%£"
SPECKS = ["i", "I", "j", "l", "|", "t", "r", "a", "J", "f", "^", ".", "-", "'", "ii", "v", "s", "1"]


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


def _is_word(text: str) -> bool:
    lexicon = english_lexicon()
    word = lexicon.vocabulary.ids([text.lower()], missing=UNKNOWN)[0]
    return bool(lexicon.traits[word] & Trait.TARGET)


class Engine:
    """A typeface, a film and a recogniser, whose faults a whole collection shares."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.habits = {shape: rng.gammavariate(0.9, 1 / 0.9) for shape in LOOKALIKES}
        self.ways = {shape: others.split() for shape, others in LOOKALIKES.items()}
        self.weights = {
            shape: [rng.gammavariate(0.7, 1) / rank**1.15 for rank in range(1, len(ways) + 1)]
            for shape, ways in self.ways.items()
        }
        # One or two faults of the type show even where the print is good.
        self.quirks = {
            shape: (rng.choice(self.ways[shape][:2]), rng.uniform(0.5, 4))
            for shape in rng.choices("eeeeeennhhaacusyi", k=rng.randrange(3))
        }
        self.second_thoughts = rng.choice((0, 2, 5, 10))
        self.accents = rng.choice((0, 0, 0.1))
        self.specks, self.lost_hyphens = (rng.gammavariate(0.4, each) for each in (3, 30))
        self.lost_marks = rng.choice((0, 0, 0.3, 0.9))
        self.ligature = rng.choice(("", "", " ")) if rng.random() < 0.08 else None

    def misread(self, page: str, rate: float) -> str:
        """Return `page` with about `rate` of its letters misread."""
        rng = self.rng
        if rate and self.ligature is not None:  # an engine or a PDF that has none
            page = re.sub("ff[il]|f[fil]", self.ligature, page)
        page = re.sub(r"[.,](?=\s)", lambda m: m[0] * (rng.random() >= self.lost_marks), page)
        return "\n".join(
            self._line(line, rate * rng.gammavariate(3, 1 / 3)) for line in page.split("\n")
        )

    def _line(self, line: str, rate: float) -> str:
        rng = self.rng
        line = re.sub(r"[A-Za-z]+", lambda word: self._word(word[0], rate), line)
        line = re.sub(" ", lambda _: "" if rng.random() < rate * 0.1 else " ", line)
        if line.endswith("-") and rng.random() < self.lost_hyphens * rate:
            line = line[:-1] + rng.choice(("", "", "", "", ".", ",", "»"))
        if rng.random() < self.specks * rate:
            line = f"{rng.choice(SPECKS)} {line}"
        if rng.random() < self.specks * rate:
            line = f"{line} {rng.choice(SPECKS)}"
        return line

    def _word(self, word: str, rate: float) -> str:
        """An engine with a dictionary prefers, of several misreadings, one that is a word."""
        wear = rate * self.rng.gammavariate(0.45, 1 / 0.45)  # damage comes in patches
        if (read := self._shapes(word, rate, wear)) == word:
            return word
        others = (self._shapes(word, rate, wear) for _ in range(self.second_thoughts))
        return next((each for each in (read, *others) if each != word and _is_word(each)), read)

    def _shapes(self, word: str, rate: float, wear: float) -> str:
        rng, habits = self.rng, self.habits
        text, at = "", 0
        while at < len(word):
            pair = word[at : at + 2]
            shape = pair if pair in habits and rng.random() < wear * habits[pair] / 2 else pair[0]
            at += len(shape)
            quirk, strength = self.quirks.get(shape, ("", 0))
            if rng.random() < rate * strength:
                shape = quirk
            elif len(shape) > 1 or rng.random() < wear * habits.get(shape, 0):
                shape = self._misread_shape(shape)
            elif rng.random() < wear * 0.25 and len(word) > 2:
                dirt = shape + rng.choice(".,'-^il")
                shape = rng.choices(("", shape + " ", " ", dirt), (5, 2, 3, 2))[0]
            text += shape
        return text

    def _misread_shape(self, shape: str) -> str:
        rng = self.rng
        if (chance := rng.random()) < 0.03:
            return rng.choice(BLOTS)
        if chance < 0.09 and len(shape) == 1:
            return rng.choice(next((each for each in HEIGHTS if shape in each), shape))
        read = rng.choices(self.ways[shape], self.weights[shape])[0]
        if rng.random() < self.accents:
            return rng.choice(ACCENTED.get(rng.choice((shape, read)), [read]))
        return read
