"""Progress bars and notices for long work. Only the command line turns them on."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")

bars_enabled = False
notices_enabled = False


def track(
    items: Iterable[Item],
    label: str,
    total: int | None = None,
    size: Callable[[Item], int] = lambda item: 1,
    unit: str = "step",
) -> Iterator[Item]:
    """Yield `items`, showing a bar if they take more than a moment."""
    if not bars_enabled:
        yield from items
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, delay=0.5, leave=False) as bar:
        for item in items:
            yield item
            bar.update(size(item))


@cache
def explain_first_run() -> None:
    """Say why a command waits, once, if the command line is running."""
    if notices_enabled:
        print(
            "lmapps: first run: unpacking and compiling; later runs start quickly", file=sys.stderr
        )
