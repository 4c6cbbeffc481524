"""The built-in model's files. `data/README.md` says how they are made, and NOTICE credits them."""

from pathlib import Path

FOLDER = Path(__file__).parent
