"""Open a model of any kind, by handing the file to the class that reads it."""

from lmapps.lm.base import LanguageModel
from lmapps.lm.combine.interpolation import MODEL_KINDS
from lmapps.lm.kenlm_binary import KenlmModel
from lmapps.lm.model import NgramModel
from lmapps.lm.stored import Format, StoredModel, format_of, is_transformer_name
from lmapps.lm.transformer.model import Transformer
from lmapps.support.archive import read_header
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer


def load(
    path: PathLike, tokenizer: str | None = None, normalize: str | None = None
) -> LanguageModel | Transformer:
    """Open a saved model, an ARPA file, a KenLM binary, `"english"`, or `"hf:NAME"`.

    An ARPA file does not say how its text was split, so it is read as `whitespace` by default.
    """
    if not is_transformer_name(path):
        return load_word_model(path, tokenizer, normalize)
    if tokenizer or normalize:
        raise InputError(f"{path}: a transformer has its own tokenizer; do not name another")
    return Transformer.load(str(path))


def load_word_model(
    path: PathLike, tokenizer: str | None = None, normalize: str | None = None
) -> LanguageModel:
    """Like `load`, for a model that must score word by word."""
    if format_of(path) is Format.KENLM:
        return KenlmModel(path, Tokenizer.named(tokenizer or "whitespace", normalize))
    return load_stored(path, tokenizer, normalize)


def load_stored(
    path: PathLike, tokenizer: str | None = None, normalize: str | None = None
) -> StoredModel:
    """Like `load`, for a model that is to be described or saved."""
    kind = read_header(path)[0].kind if format_of(path) is Format.ARCHIVE else NgramModel.kind
    return MODEL_KINDS.get(kind, NgramModel).load(path, tokenizer, normalize)
