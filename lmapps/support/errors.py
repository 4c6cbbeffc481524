"""The one exception that lmapps raises on purpose."""

from importlib import import_module
from typing import Any


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the remedy."""


def optional_module(name: str, job: str, extra: str = "") -> Any:
    """Import a library that is an extra, or say what to install for this job."""
    try:
        return import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise InputError(f"{job} needs {package}: pip install {extra or package}") from error
