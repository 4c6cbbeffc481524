"""Fetch and open a pretrained model. None of its own code runs, and nothing is unpickled."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from lmapps.support import inputs, progress
from lmapps.support.errors import InputError, optional_module

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_CONFIG, _INDEX, _WEIGHTS = "config.json", "model.safetensors.index.json", "model*.safetensors"
_FILES = ["*.json", "*.txt", "*.model", _WEIGHTS]


def library(name: str) -> Any:
    return optional_module(name, "a transformer", "'lmapps[transformer]'")


def folder_of(name: str) -> Path:
    """Return the folder of this name or else, downloading it if need be, the hub's model."""
    library("torch")  # before a long download
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return folder.resolve()
    if not _HUB_NAME.fullmatch(name):
        raise InputError("no such folder; name a model's folder, or OWNER/MODEL on the hub")
    with _quiet():
        _check_settings(_downloaded(name, [_CONFIG]))  # before the weights, which are large
        return _downloaded(name, _FILES)


def _downloaded(name: str, patterns: list[str]) -> Path:
    hub, errors = library("huggingface_hub"), library("huggingface_hub.errors")
    try:
        # One worker reuses one connection. Opening more overflows if a very long timeout is set.
        only = {"allow_patterns": patterns, "ignore_patterns": "*/*"}
        return Path(hub.snapshot_download(name, max_workers=1, **only))
    except Exception as error:  # its HTTP library's errors come through too
        causes = (error, error.__cause__)
        responses = [each.response for each in causes if isinstance(each, errors.HfHubHTTPError)]
        is_refused = any(each.status_code in (401, 403, 404) for each in responses)
        if is_refused or isinstance(error, errors.HFValidationError):
            raise InputError(
                "no such folder, and the hub offers no such model; check the name or, if the model"
                " is private or gated, run hf auth login"
            ) from error
        if isinstance(error, OSError) and error.errno and error.filename:
            raise  # a full or unwritable cache
        raise InputError(
            f"not downloaded yet, and the hub cannot be reached ({type(error).__name__}); "
            "connect, or name a folder"
        ) from error


def opened(folder: Path) -> tuple[Any, Any, bool]:
    """Return the network, on a GPU if any, its tokenizer, and whether it came in bfloat16."""
    torch, transformers = library("torch"), library("transformers")
    _check_settings(folder)
    _check_weights(folder)
    for file in folder.iterdir():
        inputs.note(file)
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    safely = {"trust_remote_code": False, "local_files_only": True}
    try:
        with _quiet():
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            network, report = transformers.AutoModelForCausalLM.from_pretrained(
                folder,
                use_safetensors=True,
                dtype="auto",
                # A model's settings could otherwise name kernels to download and run.
                attn_implementation=None,
                experts_implementation=None,
                output_loading_info=True,
                **safely,
            )
            is_bfloat16 = network.dtype == torch.bfloat16
            (network.float() if device == "cpu" else network.to(device)).eval()
    except Exception as error:  # each part's parser has errors of its own
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"cannot be loaded: {cause}") from error
    if missing := report["missing_keys"]:  # they would be filled at random
        raise InputError(f"its weights lack {min(missing)}; name a whole causal language model")
    if not len(tokenizer.all_special_ids) < len(tokenizer) <= _embeddings(network):
        raise InputError("its tokenizer is missing, or is another model's")
    if not tokenizer.is_fast:  # the others cannot say where each token came from
        raise InputError("its tokenizer is of an old kind; name a model with a tokenizer.json")
    return network, tokenizer, is_bfloat16


def _embeddings(network: Any) -> int:
    return int(network.get_input_embeddings().num_embeddings)


def not_causal(kind: str) -> InputError:
    return InputError(
        f"{kind} is not a causal language model; name one that predicts the next token, such as"
        " hf:HuggingFaceTB/SmolLM2-135M"
    )


def _check_settings(folder: Path) -> None:
    if (folder / "adapter_config.json").exists():  # loading it would fetch the model that it names
        raise InputError("this is an adapter; merge it into its model, and name that")
    if not (folder / _CONFIG).is_file():
        raise InputError(f"it has no {_CONFIG}; name a model saved by the transformers library")
    settings = _json(folder / _CONFIG)
    kinds = library("transformers.models.auto.modeling_auto").MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    kind, classes = str(settings.get("model_type")), settings.get("architectures")
    if kind not in kinds and "auto_map" in settings:
        raise InputError("it needs code of its own, which lmapps never runs; name another model")
    if kind not in kinds or (classes and not re.search("CausalLM|LMHead", str(classes))):
        raise not_causal(str(classes[0]) if isinstance(classes, list) and classes else kind)
    if "quantization_config" in settings or "transformers_weights" in settings:
        raise InputError("its weights are quantized or named oddly; name a model with plain ones")


def _check_weights(folder: Path) -> None:
    # The library unpickles any file that an index lists, even when told to use safetensors.
    listed = _json(folder / _INDEX).get("weight_map") if (folder / _INDEX).exists() else {}
    is_safe = isinstance(listed, dict) and all(
        str(name).endswith(".safetensors") for name in listed.values()
    )
    if not (is_safe and any(folder.glob(_WEIGHTS))):
        raise InputError(
            "it has no weights in safetensors, and lmapps never loads pickled ones; convert them"
        )


def _json(path: Path) -> dict[str, Any]:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged; fetch the model again") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the libraries' advice off standard error, and their bars unless ours are shown."""
    logging, hub = library("transformers.utils.logging"), library("huggingface_hub.utils.logging")
    levels = [(each, each.get_verbosity()) for each in (logging, hub)]
    hides_bars = logging.is_progress_bar_enabled() and not progress.bars_enabled
    for each, _ in levels:
        each.set_verbosity(each.CRITICAL)
    if hides_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        for each, level in levels:
            each.set_verbosity(level)
        if hides_bars:
            logging.enable_progress_bar()
