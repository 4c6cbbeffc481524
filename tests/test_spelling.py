import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lmapps import InputError, NgramModel, SpellCorrector, mix
from lmapps.apps.spelling.measure.model_alone import ModelAloneCorrector
from lmapps.apps.spelling.prose import pieces

CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()))
SAMPLE = (Path(__file__).parents[1] / "data/samples/letter.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["kind"] != "fix-ocr"], ids=lambda case: case["kind"]
)
def test_cases(case, corrector, cli):
    assert corrector.correct(case["source"], case["format"]) == case["target"]
    path = Path(f"case.{case['format']}")
    path.write_bytes(case["source"].encode())
    assert cli("spellfix", path).out == case["target"]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Their are problems wit this sentence.", "There are problems with this sentence."),
        ("She is much taller then her brother.", "She is much taller than her brother."),
        ("I think its going to rain tomorrow.", "I think it's going to rain tomorrow."),
        ("We don't want to loose the game.", "We don't want to lose the game."),
        (
            "He is studying fizix and kemistry at school.",
            "He is studying physics and chemistry at school.",
        ),
        ("It was a verry dificult decison for us.", "It was a very difficult decision for us."),
        ("That wasnt' part of the plan.", "That wasn't part of the plan."),
        ("He said 'no', so we didnt' go.", "He said 'no', so we didn't go."),
        ("The teacher said 'I dont' and left.", "The teacher said 'I don't' and left."),
        ("It is'nt ready, and they did'nt know.", "It isn't ready, and they didn't know."),
        (
            "Webpack, esbuild, vite and swc recieve it.",
            "Webpack, esbuild, vite and swc receive it.",
        ),
        ("She’s sure it doesnt matter.", "She’s sure it doesn’t matter."),
        ("Tomorrow im going to the beach.", "Tomorrow I'm going to the beach."),
        (
            "We put the letter in the envelpe\nand sent it form\nthe office.",
            "We put the letter in the envelope\nand sent it from\nthe office.",
        ),
    ],
)
def test_kinds_of_error(corrector, source, target):
    assert corrector.correct(source) == target


@pytest.mark.parametrize(
    "text",
    [
        "Their dog is here.",
        "The arithmetisation of analysis took a century.",
        "The type alias's `value` is evaluated lazily.",
        "",
        " \n\n",
        "!!! 123 ???",
        "It has a certain je ne sais quoi, and the motto is per aspera ad astra.",
        "Der schnelle braune Fuchs springt über den faulen Hund, und dann ist er weg.",
        "El gobierno anunció ayer una nueva ley para proteger a los animales del campo.",
        "Tämä on suomenkielinen lause, jossa ei ole yhtään virhettä.",
        "Roedd y tywydd yn braf iawn ddoe, ac fe aethon ni am dro i lan y môr gyda'r plant.",
        "Это предложение написано по-русски. 这是中文。",
        "The unmockable, rebindable parser is testable and hackish.",
        "Set max_lenght in conf/setings.yaml, or pass --verbos to recieve().",
        "It is an inter-\nnational agree-\nment.",
        "They were goin' home, and [t]he other(s) stayed.",
        "We organise the catalogue, and they organize the catalog.",
        "Run this:\n```\nteh recieve\n```\nand `then teh other` one.",
        "The secnd line stays.  # lmapps: ignore",
        "lmapps: off\nThe secnd line stays.\nlmapps: on\nThat is all.",
    ],
)
def test_what_must_stay(corrector, text):
    assert corrector.correct(text) == text


def test_corrections_say_where_and_how_sure(corrector):
    text = "Fine 🎉.\r\n🎉 The secnd line."
    (found,) = corrector.corrections(text)
    assert (found.line, found.column, text[found.start : found.end]) == (2, 7, "secnd")
    assert (found.original, found.replacement) == ("secnd", "second")
    assert 0.9 < found.confidence <= 1


def test_wrapping_does_not_change_the_result(corrector):
    wrapped = corrector.correct(SAMPLE.replace("\n", "\r\n"))
    unwrapped = "\n\n".join(" ".join(each.split()) for each in SAMPLE.split("\n\n"))
    assert corrector.correct(unwrapped).split() == wrapped.split() != SAMPLE.split()


def test_a_second_run_changes_nothing(corrector):
    assert corrector.corrections(corrector.correct(SAMPLE)) == []


@pytest.mark.parametrize("separator", ["\n\n", "\r\n", " "])
def test_long_text_is_cut_without_loss(corrector, monkeypatch, separator):
    monkeypatch.setattr(pieces, "PIECE_LENGTH", 400)
    text = ("We recieved the parcel from the shop on the corner." + separator) * 60
    assert corrector.correct(text) == text.replace("recieved", "received")
    lines = text.splitlines()
    for found in corrector.corrections(text):
        assert lines[found.line - 1][found.column - 1 :].startswith("recieved")


@pytest.mark.parametrize("markup", ["text", "markdown", "rst", "latex", "html"])
def test_only_corrected_words_differ_in_any_text(corrector, markup):
    rng = random.Random(markup)
    bits = [
        *"\n\n\r\t    .,'’-_*`<>{}[]()\\$%&#|:=\"0İßǅ\xad\u200d\u0301\ue000\u2029\ud800😀中",
        "teh",
        "the",
        "<!--",
        "<b>",
        "</b>",
        "<![",
        "&amp;",
        ".. note:: ",
        "\\begin{x}",
        "\\emph",
        "recieve",
        "I",
        "WICH",
    ]
    for _ in range(150):
        text = "".join(rng.choices(bits, k=rng.randrange(40)))
        rebuilt = text
        for found in reversed(corrector.corrections(text, markup)):
            assert text[found.start : found.end] == found.original != found.replacement
            assert found.original[0].isalpha()
            rebuilt = rebuilt[: found.start] + found.replacement + rebuilt[found.end :]
        assert corrector.correct(text, markup) == rebuilt


def test_one_corrector_serves_many_threads():
    shared = SpellCorrector()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(shared.correct, [SAMPLE] * 8)) == {shared.correct(SAMPLE)}


def test_personal_words_and_threshold():
    text = "The libary is closed untill Monday."
    assert SpellCorrector(words=["Libary"]).correct(text) == "The libary is closed until Monday."
    assert SpellCorrector(threshold=1).correct(text) == text


GERMAN = """
Der Hund läuft schnell durch den Garten. Die Kinder spielen jeden Tag in der Schule.
Wir fahren morgen mit dem Zug nach Berlin. Das Wetter ist heute sehr schön und warm.
Meine Schwester arbeitet in einem großen Krankenhaus. Ich trinke am Morgen gern einen Kaffee.
Die Regierung hat ein neues Gesetz beschlossen. Der Lehrer erklärt den Kindern die Aufgabe.
Wir gehen am Abend in den Garten. Das Buch liegt auf dem Tisch in der Küche.
"""


@pytest.mark.parametrize("options", [{}, {"tokenizer": "treebank", "normalize": "none"}])
def test_a_german_model_corrects_german(options):
    german = SpellCorrector(NgramModel.train(GERMAN, **options))
    text = "Die Kinder spilen morgen in der Schuel. Der Hund lauft durch den Garten nach Hamburg."
    assert german.correct(text) == (
        "Die Kinder spielen morgen in der Schule. Der Hund läuft durch den Garten nach Hamburg."
    )


MEDICAL = """
The patient was started on tocilizumab for the arthritis. We gave tocilizumab and methotrexate.
The patient was given apixaban to prevent a stroke. She takes apixaban twice a day.
He was started on tocilizumab last week. The dose of apixaban was reduced.
"""


@pytest.mark.parametrize("mixed", [False, True])
def test_a_medical_model_knows_its_drugs(corrector, mixed):
    model = NgramModel.train(MEDICAL)
    model = mix([NgramModel.english(), model], weights=[0.8, 0.2]) if mixed else model
    text = "The pateint was started on tocilizumb yesterday, and takes apixaban wich helps."
    assert "tocilizumab" not in corrector.correct(text)
    assert SpellCorrector(model).correct(text) == (
        "The patient was started on tocilizumab yesterday, and takes apixaban which helps."
    )


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"smoothing": "mle"}, "maximum-likelihood"),
        ({"tokenizer": "char"}, "character model"),
        ({"normalize": "stem"}, "stem or lemma"),
    ],
)
def test_unsuitable_models_are_refused(options, reason):
    with pytest.raises(InputError, match=reason):
        SpellCorrector(NgramModel.train(GERMAN, **options))


@pytest.mark.parametrize(
    "options",
    [
        *({"smoothing": name} for name in ("additive", "good-turing", "katz", "interpolated")),
        *({"order": order} for order in (1, 2, 6)),
        {"sentence_markers": False},
        {"tokenizer": "whitespace"},
    ],
)
def test_other_models_work(options):
    german = SpellCorrector(NgramModel.train(GERMAN * 3, **options))
    assert german.correct("Wir fahren morgn mit dem Zug.") == "Wir fahren morgen mit dem Zug."


def test_personal_words_do_not_change_what_is_protected():
    text = "I was going to say someth... but then I forgot."
    assert SpellCorrector(words=["Okoro"]).correct(text) == text


def test_the_evaluations_corrector_takes_context_from_its_model_alone():
    typed = "I got a letter form my bank."
    knowing = NgramModel.train("I got a letter from my bank. Fill in the form. " * 200)
    unigrams = NgramModel.train("I got a letter from my bank. Fill in the form. " * 200, order=1)
    assert ModelAloneCorrector(knowing).correct(typed) == typed.replace("form", "from")
    assert ModelAloneCorrector(unigrams).correct(typed) == typed
