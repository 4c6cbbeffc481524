"""Open a model of any kind."""

from pathlib import Path

from lmapps.lm.arpa.reader import read_arpa
from lmapps.lm.base import LanguageModel
from lmapps.lm.builtin import ENGLISH, english
from lmapps.lm.combine.interpolation import MODEL_KINDS
from lmapps.lm.kenlm_binary import KenlmModel
from lmapps.lm.model import NgramModel
from lmapps.lm.stored import StoredModel
from lmapps.support.archive import MAGIC, Archive, read_header
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.files import NotTextError, TextFile
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END

_KENLM_MAGIC = b"mmap lm "
_IRSTLM_MAGICS = (b"blmt", b"Qblmt")


def load(
    path: PathLike, tokenizer: str | None = None, normalize: str | None = None
) -> LanguageModel:
    """Open a saved model, an ARPA file, a KenLM binary, or `"english"`.

    An ARPA file does not say how its text was split, so it is read as `whitespace` by default.
    """
    # A pipe can be read only once, and only ARPA can be read from one.
    start = _first_bytes(Path(path)) if path != ENGLISH and Path(path).is_file() else b""
    model: LanguageModel
    if path == ENGLISH:
        model = english()
    elif start == MAGIC:
        model_class = MODEL_KINDS.get(str(read_header(path)[0]["kind"]), NgramModel)
        model = model_class.from_archive(Archive.open(path, model_class.kind), path)
    elif start == _KENLM_MAGIC:
        return KenlmModel(path, Tokenizer.named(tokenizer or "whitespace", normalize))
    elif start.startswith(_IRSTLM_MAGICS):
        raise InputError(f"{path}: this is an IRSTLM binary; convert it with compile-lm --text=yes")
    else:
        return _from_arpa(path, Tokenizer.named(tokenizer or "whitespace", normalize))
    own = model.tokenizer
    if (tokenizer or own.name, normalize or own.normalize) != (own.name, own.normalize):
        raise InputError(f"{path}: this model has its own tokenizer, {own}; do not name another")
    return model


def load_stored(
    path: PathLike, tokenizer: str | None = None, normalize: str | None = None
) -> StoredModel:
    """Like `load`, for a model that is to be described or saved."""
    model = load(path, tokenizer, normalize)
    if not isinstance(model, StoredModel):
        raise InputError(f"{path}: a KenLM binary can only be scored; give its ARPA file")
    return model


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(MAGIC))


def _from_arpa(path: PathLike, tokenizer: Tokenizer) -> NgramModel:
    try:
        vocabulary, table = read_arpa(TextFile(path, is_auxiliary=True))
    except NotTextError as error:
        raise InputError(f"{path}: not an lmapps model or an ARPA file, or damaged") from error
    has_ends = bool(table.log_probs[END] > float("-inf"))
    return NgramModel(vocabulary, table, tokenizer, "from ARPA", has_ends)
