"""Finds the sentence model's files. Light to import: the model itself is loaded by `meaning`."""

import os
import textwrap
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gossamer.errors import UsageError, require_extra
from gossamer.spec.model import CrawlSpec

VARIABLE = "GOSSAMER_MODEL"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODULES = ("onnxruntime", "tokenizers", "huggingface_hub")
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path


class ModelUnavailable(Exception):
    """The crawl goes on without the model; the message is for the user."""

    def __init__(self, name: str, trouble: str, cause: Exception | None = None) -> None:
        detail = f" ({textwrap.shorten(str(cause.__cause__ or cause), 160)})" if cause else ""
        super().__init__(f"the model {name} {trouble}{detail}")


def wanted_model(spec: CrawlSpec) -> str | None:
    """The folder or hub name of the model that this spec would use here."""
    name = os.environ.get(VARIABLE, "")
    if name.lower() == "none" or not spec.online_analysis_config.topic_preferences:
        return None
    if name:
        require_extra("semantic", f"{VARIABLE}={name}", *_MODULES)
        return name
    return DEFAULT_MODEL if all(find_spec(module) for module in _MODULES) else None


def prepare_model(spec: CrawlSpec) -> str | None:
    """Download the model once, before any worker needs it. Returns a warning if that failed."""
    try:
        if name := wanted_model(spec):
            locate(name, download=True)
    except ModelUnavailable as problem:
        return f"Warning: {problem}. Try again, or set {VARIABLE} to a folder that holds it, or to none."
    return None


def locate(name: str, *, download: bool) -> ModelFiles:
    folder = Path(name).expanduser()
    if folder.exists() or folder.is_absolute() or name.startswith(".") or name.count("/") != 1:
        network = next((folder / file for file in _NETWORKS if (folder / file).is_file()), None)
        if network is None or not (folder / _TOKENIZER).is_file():
            raise UsageError(
                f"{VARIABLE}={name} is not a folder with {_TOKENIZER} and model.onnx. "
                f"Name such a folder, a model on the hub such as {DEFAULT_MODEL}, or none."
            )
        return ModelFiles(network, folder / _TOKENIZER)
    try:
        return _from_hub(name, cached=True)
    except ModelUnavailable:
        if not download:
            raise
    return _from_hub(name, cached=False)


def _from_hub(name: str, *, cached: bool) -> ModelFiles:
    from huggingface_hub import hf_hub_download

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, local_files_only=cached))

    try:
        tokenizer = fetch(_TOKENIZER)
        try:
            return ModelFiles(fetch(_NETWORKS[0]), tokenizer)
        except Exception:
            return ModelFiles(fetch(_NETWORKS[2]), tokenizer)
    except Exception as error:  # the hub client lets its HTTP library's errors through
        if cached:
            raise ModelUnavailable(name, "is not on this machine") from error
        raise ModelUnavailable(name, "could not be downloaded", error) from error
