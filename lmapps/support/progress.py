"""Progress bars and notices for long work. Only the command line turns them on."""

from collections.abc import Callable, Iterable, Iterator

lazy from tqdm import tqdm

bars_enabled = False
notices_enabled = False


def track[Item](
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
    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, delay=0.5, leave=False) as bar:
        for item in items:
            yield item
            bar.update(size(item))
