"""American or British spelling."""

from lmapps.support.errors import InputError

AMERICAN, BRITISH = LOCALES = ("en-US", "en-GB")


def locale_named(name: str) -> str:
    """Return one of `LOCALES`. Case does not matter, and `_` is as good as `-`."""
    for locale in LOCALES:
        if isinstance(name, str) and name.lower().replace("_", "-") == locale.lower():
            return locale
    raise InputError(f"unknown locale {name!r}; choose {' or '.join(LOCALES)}")
