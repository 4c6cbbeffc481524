"""Fetch source packages into a work folder, each at the version that versions.json pins."""

import gzip
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

WORK = user_cache_path("lmapps-build")
VERSIONS = Path(__file__).with_name("versions.json")
NLTK_CORPORA = ("framenet_v17", "masc_tagged", "inaugural", "gutenberg")


def _run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def _pinned(key: str, fetch: Callable[[str, Path, Path], None]) -> Path:
    """Return the folder of a package. `fetch(version, scratch, folder)` fills it."""
    version = json.loads(VERSIONS.read_text())[key]
    folder = WORK / "packages" / key.replace("/", "_").replace(":", "_")
    stamp = folder / ".version"
    if not stamp.exists() or stamp.read_text() != version:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                fetch(version, Path(scratch), folder)
            except subprocess.CalledProcessError:
                sys.exit(f"cannot fetch {key} {version}; if it is withdrawn, change {VERSIONS}")
        stamp.write_text(version)
    return folder


def debian(name: str) -> Path:
    def fetch(version: str, scratch: Path, folder: Path) -> None:
        _run("apt-get", "download", "-qq", f"{name}={version}", cwd=scratch)
        (package,) = scratch.iterdir()
        _run("dpkg-deb", "--extract", package, folder)

    return _pinned(f"debian:{name}", fetch)


def pypi(name: str) -> Path:
    def fetch(version: str, scratch: Path, folder: Path) -> None:
        install = sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"
        _run(*install, "--target", folder, f"{name}=={version}")

    return _pinned(f"pypi:{name}", fetch)


def npm(name: str) -> Path:
    def fetch(version: str, scratch: Path, folder: Path) -> None:
        _run("npm", "pack", "--silent", f"{name}@{version}", cwd=scratch)
        (package,) = scratch.iterdir()
        shutil.unpack_archive(package, folder, filter="data")

    return _pinned(f"npm:{name}", fetch) / "package"


def nltk_corpora() -> Path:
    """Unpack only what is needed from conda-forge's nltk_data, which is very large."""

    def fetch(version: str, scratch: Path, folder: Path) -> None:
        found = _run("micromamba", "search", "--json", "-c", "conda-forge", f"nltk_data={version}")
        package = json.loads(found)["result"]["pkgs"][0]
        wanted = tuple(f"lib/nltk_data/corpora/{name}" for name in NLTK_CORPORA)
        download, _ = urllib.request.urlretrieve(package["url"], scratch / "nltk_data")
        with tarfile.open(download, "r:bz2") as archive:
            members = (member for member in archive if member.name.startswith(wanted))
            archive.extractall(folder, members, filter="data")

    return _pinned("conda-forge:nltk_data", fetch) / "lib/nltk_data/corpora"


def read(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix in (".gz", ".dz") else data).decode(
        errors="replace"
    )
