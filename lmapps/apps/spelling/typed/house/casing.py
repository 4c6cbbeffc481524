"""Give a replacement the capitals of what it replaces."""


def in_case_of(written: str, right: str) -> str:
    """`right` is in lower case."""
    if written.isupper() and sum(map(str.isalpha, written)) > 1:
        return right.upper()
    words = written.split()
    if len(words) > 1 and all(word[0].isupper() for word in words):
        return " ".join(map(with_capital, right.split(" ")))
    return with_capital(right) if written[0].isupper() else right


def with_capital(text: str) -> str:
    return text[:1].title() + text[1:]
