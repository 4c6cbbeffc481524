from collections import Counter
from pathlib import Path

import lmapps

PACKAGE = Path(lmapps.__file__).parent


def test_no_folder_has_more_than_fifteen_modules():
    sizes = Counter(path.parent.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
    assert {folder: size for folder, size in sizes.items() if size > 15} == {}
