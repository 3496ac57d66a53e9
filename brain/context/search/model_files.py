"""Where a model's files are: in a folder, in the hub's local cache, or on the hub."""

import os
from collections.abc import Callable
from typing import NamedTuple

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class ModelFiles(NamedTuple):
    network: str
    tokenizer: str


def locate(model: str) -> ModelFiles:
    folder = os.path.expanduser(model)
    if os.path.isabs(folder) or folder.startswith(".") or os.path.isdir(folder):
        found = _find(lambda name: _in_folder(folder, name))
    else:
        found = _find(lambda name: _cached(model, name)) or _find(
            lambda name: _download(model, name)
        )
    if found is None:
        raise FileNotFoundError(f"it needs {_TOKENIZER}, and {' or '.join(_NETWORKS)}")
    return found


def _find(get: Callable[[str], str | None]) -> ModelFiles | None:
    network = next(filter(None, map(get, _NETWORKS)), None)
    tokenizer = network and get(_TOKENIZER)
    return ModelFiles(network, tokenizer) if network and tokenizer else None


def _in_folder(folder: str, name: str) -> str | None:
    path = os.path.join(folder, name)
    return path if os.path.isfile(path) else None


def _cached(model: str, name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(model, name)
    return path if isinstance(path, str) else None


def _download(model: str, name: str) -> str | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    try:
        # One short try first: a download retries an unreachable hub for minutes.
        get_hf_file_metadata(hf_hub_url(model, name))
    except EntryNotFoundError:
        return None
    return str(hf_hub_download(model, name))
