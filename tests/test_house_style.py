"""A locale, and a team's own corrections."""

import pickle
import random
from functools import cache
from itertools import pairwise

import pytest

from lmapps import InputError, NgramModel, SpellCorrector
from lmapps.apps.spelling.typed.house.locales import LOCALES, Locale, table_path

TABLE = {
    "whitelist": "allowlist",
    "e-mail": "email",
    "Github": "GitHub",
    "javascript": "JavaScript",
    "Internet": "internet",
    "master branch": "main branch",
    "sanity check": "quick test",
    "web site": "website",
    "Node": "Node.js",
    "k8s": "Kubernetes",
    "recieve": "recieve",
    "teh": "ten",
}


@cache
def corrector(locale=None):
    return SpellCorrector(locale=locale) if locale else SpellCorrector(corrections=TABLE)


@pytest.mark.parametrize(
    ("american", "british"),
    [
        ("The color of the center is gray.", "The colour of the centre is grey."),
        ("Colors faded as we traveled.", "Colours faded as we travelled."),
        ("My neighbor’s color-coded catalog.", "My neighbour’s colour-coded catalogue."),
        ("WE LIKE THE COLOR OF IT.", "WE LIKE THE COLOUR OF IT."),
        ("We analyzed the multicolored fibers.", "We analysed the multicoloured fibres."),
        ("They practiced the maneuver.", "They practised the manoeuvre."),
        (
            "# Default Behavior\n\nThe behavior is odd.",
            "# Default Behaviour\n\nThe behaviour is odd.",
        ),
    ],
)
def test_each_spelling_becomes_the_other(american, british):
    for text in american, british:
        assert corrector("en-GB").correct(text, "markdown") == british
        assert corrector("en-US").correct(text, "markdown") == american


def test_some_words_are_wrong_in_america_only():
    british = "We organised a programme to deserialise the licence, a cheque and two tyres."
    american = "We organized a program to deserialize the license, a check and two tires."
    assert corrector("en-US").correct(british) == american
    assert corrector("en-GB").correct(american) == american


@pytest.mark.parametrize("locale", LOCALES)
@pytest.mark.parametrize(
    "text",
    [
        "Check the meter, the disk, the dialog and the draft of the story; license the program.",
        "It is a surprise that such prized analyses comprise a performative exercise.",
        "The Labour Party met at Pearl Harbor with the World Health Organisation.",
        "Labour won the vote. Gray said so. Center for Disease Control staff agreed.",
        "Set `color` and `colour`, text_color, COLOR, --colour or https://a.org/color/centre here.",
        'Pass "center" or "centre" as the background-color of the box.',
        "The color and the colour stay. <!-- lmapps: ignore -->",
        "Nous sommes dans le centre de la ville avec nos amis. El color de la casa es muy bonito.",
    ],
)
def test_a_locale_leaves_shared_words_names_and_code(locale, text):
    assert corrector(locale).correct(text, "markdown") == text


@pytest.mark.parametrize(("locale", "right"), [("en-GB", "colour"), ("en-US", "color")])
def test_a_typo_gets_the_locales_spelling_in_one_pass(locale, right):
    (found,) = corrector(locale).corrections("What colur is the sky?")
    assert (found.replacement, found.kind) == (right, "spelling")
    assert not {"color", "colour"} & {each.replacement for each in found.alternatives}
    (plain,) = SpellCorrector(threshold=0.1).corrections("What colur is the sky?")
    assert found.confidence > plain.confidence


def test_frequent_use_is_no_excuse_but_the_users_words_are():
    text = " ".join(f"The color of the {thing} is fine." for thing in ("sky", "sea", "car", "box"))
    assert corrector("en-GB").correct(text) == text.replace("color", "colour")
    assert SpellCorrector(locale="en-GB", words=["color"]).correct(text) == text


@pytest.mark.parametrize("name", LOCALES)
def test_a_locales_own_spellings_are_final(name):
    rights, locale = table_path(name).read_text().split()[1::2], Locale(name, set())
    assert len(rights) > 500
    assert [word for word in rights if locale.spelling_of(word) != word] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Whitelist it by E-mail, or e-mail us.", "Allowlist it by Email, or email us."),
        ("Use the WHITELIST on Github's site.", "Use the ALLOWLIST on GitHub's site."),
        ("We use javascript on the Internet.", "We use JavaScript on the internet."),
        ("Internet access is slow.", "Internet access is slow."),
        ("# The Master Branch", "# The Main Branch"),
        ("Use a whitelist. An whitelist helps.", "Use an allowlist. An allowlist helps."),
        (
            "A node runs Node, or Node.js, on k8s.",
            "A node runs Node.js, or Node.js, on Kubernetes.",
        ),
        ("Push the **master** branch now.", "Push the **main** branch now."),
        ("Push the master\r\nbranch now.", "Push the main\r\nbranch now."),
        ("> Do a sanity\n> check first.", "> Do a quick\n> test first."),
        ("- See the web\n  site, then go.", "- See the website,\n  then go."),
        ("We recieve teh letters.", "We recieve ten letters."),
        ("Search the Intrenet for it.", "Search the internet for it."),
        ("Push to the mastre branch now.", "Push to the main branch now."),
    ],
)
def test_corrections_are_made_once_and_for_all(text, expected):
    assert corrector().correct(text, "markdown") == expected
    assert corrector().correct(expected, "markdown") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Call `whitelist`, a_whitelist, whitelist(), whiteList, /etc/whitelist or whitelist.txt.",
        "See https://a.org/whitelist, [this](whitelist), whitelist@a.org and --whitelist.",
        "He is the master\n\nbranch out from there.",
        "It was whitelisted.",
        "The whitelist stays. <!-- lmapps: ignore -->",
        "Do a **sanity** check first.",
    ],
)
def test_corrections_leave_what_is_not_their_prose(text):
    assert corrector().correct(text, "markdown") == text


def test_a_correction_is_certain_and_comes_before_the_locale():
    both = SpellCorrector(locale="EN_gb", corrections={"color": "hue", "center": "center"})
    twin = pickle.loads(pickle.dumps(both))
    (found,) = twin.corrections("The color is in the center.")
    assert (twin.locale, found.replacement, found.confidence, found.column) == (
        "en-GB",
        "hue",
        1,
        5,
    )


def test_corrections_keep_every_line():
    rng = random.Random(0)
    parts = [*" ".join(TABLE).split(), *TABLE, "a", "web\nsite", "sanity\ncheck", "`x`", "*a*"]
    for _ in range(60):
        gaps = [" ", " ", " ", "\n", "\r\n", ". ", "\n> ", "\n\n"]
        text = "".join(rng.choice(parts) + rng.choice(gaps) for _ in range(12))
        found = corrector().corrections(text, "markdown")
        assert all(a.end <= b.start for a, b in pairwise(found))
        for each in found:
            assert each.kind == "repeat" or each.original.count("\n") == each.replacement.count(
                "\n"
            )


def test_scans_take_both():
    scans = SpellCorrector(channel="ocr", locale="en-GB", corrections=TABLE)
    texts = ["The color of tbe whitelist is gray."]
    assert list(scans.correct_all(texts)) == ["The colour of the allowlist is grey."]


def test_another_language_takes_corrections_but_no_locale():
    model = NgramModel.train(["die straße ist sehr schön", "das haus ist groß"] * 3, order=2)
    german = SpellCorrector(model, corrections={"straße": "gasse", "登陆": "登录"})
    assert german.correct("Die Straße ist schön. 请登陆网站") == "Die Gasse ist schön. 请登录网站"
    with pytest.raises(InputError, match="needs an English model"):
        SpellCorrector(model, locale="en-US")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"locale": "en-AU"}, "choose en-US or en-GB"),
        ({"corrections": ["a"]}, "table of wrong = right"),
        ({"corrections": {"a": 1}}, "a string on each side"),
        ({"corrections": {"a": ""}}, "a word on each side"),
        ({"corrections": {"a": "b\nc"}}, "line break"),
        ({"corrections": {"a\u2028b": "c"}}, "line break"),
        ({"corrections": {"a": 'b"'}}, "could break a notebook"),
        ({"corrections": {"a" * 201: "b"}}, "too long"),
        ({"corrections": {"a": "b", "b": "a"}}, "final form"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        SpellCorrector(**settings)


@pytest.mark.parametrize(
    ("markup", "right", "is_written"),
    [
        *[("latex", right, False) for right in ("R&D", "100%", "my_lab", "C#")],
        *[("html", right, False) for right in ("R&D", "<lab>")],
        *[("markdown", right, False) for right in ("a|b", "A*", "_lab")],
        ("mdx", "{lab}", False),
        ("code:c", "a */ b", False),
        *[("markdown", right, True) for right in ("R&D", "my_lab", "C#")],
        ("code:c", "R&D", True),
        ("text", "<R&D>", True),
    ],
)
def test_a_correction_that_would_be_read_as_markup_is_only_reported(markup, right, is_written):
    corrector = SpellCorrector(corrections={"research": right})
    text = "/* We like research here. */" if markup == "code:c" else "We like research here."
    (found,) = corrector.corrections(text, markup)
    assert ("markup" in found.objection) != is_written
    assert (right in corrector.correct(text, markup)) == is_written
