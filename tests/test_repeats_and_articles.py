"""Doubled words, and a/an by sound. `␀` stands for markup."""

import pytest

from lmapps.apps.spelling.typed.articles import wrong_articles
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.apps.spelling.typed.repeats import doubled_words
from lmapps.correct.view import FILLER, overwrite


def fixed(rule, text):
    fixes = rule(typed_passage(text.replace("␀", FILLER)))
    assert not any("␀" in text[start:end] for start, end, *_ in fixes)
    return overwrite(text, (fix[:3] for fix in fixes))


def test_a_doubled_word_is_replaced_by_one():
    [(start, end, replacement, _)] = doubled_words(typed_passage("Read the the book."))
    assert (start, end, replacement) == (5, 12, "the")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("The the book is here.", "The book is here."),
        ("It can be used used for this.", "It can be used for this."),
        ("It is kept in in a box.", "It is kept in a box."),
        ("I I think so.", "I think so."),
        ("Read the\n  the book.", "Read the\n  book."),
        ("Read the\r\nthe book.", "Read the\r\nbook."),
        ("Read the\nthe 1. chapter.", "Read\nthe 1. chapter."),
        ("Read the\nthe\nbook.", "Read\nthe\nbook."),
        ("␀Read the\n␀␀the book.", "␀Read the\n␀␀book."),
        ("␀Read the\n␀␀the 0␀␀ book.", "␀Read\n␀␀the 0␀␀ book."),
        ("See the ␀the manual␀ now.", "See ␀the manual␀ now."),
        ("␀See the␀ the manual.", "␀See the␀ manual."),
    ],
)
def test_a_repeat_is_removed_without_moving_lines_or_markup(wrong, right):
    assert fixed(doubled_words, wrong) == right


@pytest.mark.parametrize(
    "text",
    [
        "",
        "She had had enough, and knew that that was very very bad.",
        "They log in in the morning and turn it on on Friday.",
        "What it is is a mystery.",
        "We went to Walla Walla with the The Times.",
        "This goes for for loops too.",
        "Use the ␀and␀ and the or.",
        "It is a built-in in Python, and close to to-do lists.",
        "on    on    off",
        "The values are in in in the list.",
        "It is the ␀ the end.",
        "He wrote the the [sic] end.",
        "Nous nous sommes levés très tôt.",
    ],
)
def test_a_right_doubling_is_left(text):
    assert fixed(doubled_words, text) == text


@pytest.mark.parametrize(
    "phrase",
    [
        *("an hour", "an apple", "an honest man", "an unknown word", "an unimportant word"),
        *("a user", "a one-off job", "a European city", "a unanimous vote", "a house", "a unit"),
        *("an 8", "an 11-year term", "an 18,000 limit", "a 110 volt plug", "a 16-bit word"),
        *("an HTTP error", "an FBI agent", "a PDF", "a USB port", "an API", "an x-axis"),
        *("an ArrayList", "a DataFrame", "an iPhone", "an ␀old␀ one", 'an "old" one', "a\n  pear"),
    ],
)
def test_the_article_follows_the_sound(phrase):
    other = "a" + phrase[2:] if phrase.startswith("an") else "an" + phrase[1:]
    for text in (phrase, other):
        assert fixed(wrong_articles, f"This is {text}.") == f"This is {phrase}."


def test_an_article_keeps_its_capital():
    assert fixed(wrong_articles, "A owl came. An cat left.") == "An owl came. A cat left."


@pytest.mark.parametrize(
    "following", ["FAQ", "SQL query", "URL", "url", "herb", "historic day", "1800s house", "0␀␀"]
)
def test_what_is_said_both_ways_is_left(following):
    text = f"It is a {following} or an {following}."
    assert fixed(wrong_articles, text) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Plan A includes a and b, where a is odd and a exceeds b.",
        "Take vitamin A often.",
        "The variable a appeared twice.",
        "It gives an rvalue, an mmap or an ndarray.",
        "He came an then he left.",
        "It is an pple.",
        "It is n/a otherwise.",
        "Pass a foo_bar or an os.path here.",
        "Ela foi a escola ontem com a amiga dela.",
    ],
)
def test_what_may_not_be_a_wrong_article_is_left(text):
    assert fixed(wrong_articles, text) == text
