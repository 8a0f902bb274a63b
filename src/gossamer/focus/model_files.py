"""Finds the sentence model's files. Light to import: the model itself is loaded by `meaning`."""

import os
import textwrap
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from gossamer.errors import UsageError, require_extra
from gossamer.spec.model import CrawlSpec
from gossamer.store.folder import write_atomically

VARIABLE = "GOSSAMER_MODEL"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MODULES = ("onnxruntime", "tokenizers", "huggingface_hub")
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER, _WEIGHTS, _CONVERTED = "tokenizer.json", "model.safetensors", _NETWORKS[1]
# A model's revision and file are fixed, so that a page has the same score on every machine and in every year.
_PINNED = {
    DEFAULT_MODEL: ("751bff37182d3f1213fa05d7196b954e230abad9", _NETWORKS[0]),
    MULTILINGUAL_MODEL: ("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", _WEIGHTS),
    RERANKER: ("233902d25c440f23af6f7d6e94d2946bac0bee0a", _WEIGHTS),
}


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
    config = spec.online_analysis_config
    is_needed = config.topic_preferences or config.examples
    return chosen_model(is_english=not _wants_other_languages(spec)) if is_needed else None


def is_wanted() -> bool:
    return os.environ.get(VARIABLE, "").lower() != "none"


def chosen_model(*, is_english: bool) -> str | None:
    """The user's choice, or else the one that suits the text, if it can run here."""
    if not is_wanted():
        return None
    if name := os.environ.get(VARIABLE):
        require_extra("semantic", f"{VARIABLE}={name}", *MODULES)
        return name
    if not all(find_spec(module) for module in MODULES):
        return None
    return DEFAULT_MODEL if is_english else MULTILINGUAL_MODEL


def _wants_other_languages(spec: CrawlSpec) -> bool:
    """A `*` counts unless it only makes other languages a second choice."""
    weights = {each.language_identifier.lower(): each.weight for each in spec.html_crawl_spec.language_preferences}
    wanted = {tag.partition("-")[0] for tag, weight in weights.items() if weight}
    return bool(wanted - {"en", "*"}) or ("*" in wanted and weights["*"] == max(weights.values()))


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

    model, _, asked = name.partition("@")
    revision, *files = _PINNED.get(name) or (asked or "main", _NETWORKS[0], _NETWORKS[2], _WEIGHTS)

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(model, file, revision=revision, local_files_only=cached))

    try:
        tokenizer = fetch(_TOKENIZER)
        for file in files[:-1]:
            with suppress(Exception):
                return ModelFiles(fetch(file), tokenizer)
        if files[-1] != _WEIGHTS:
            return ModelFiles(fetch(files[-1]), tokenizer)
        folder = user_cache_path("gossamer") / "models" / model.replace("/", "--") / tokenizer.parent.name
        if not (folder / _CONVERTED).is_file():
            _convert(name, fetch("config.json"), fetch(_WEIGHTS), tokenizer, folder)
        return ModelFiles(folder / _CONVERTED, tokenizer)
    except ModelUnavailable:
        raise
    except Exception as error:  # the hub client lets its HTTP library's errors through
        if cached:
            raise ModelUnavailable(name, "is not on this machine") from error
        raise ModelUnavailable(name, "could not be downloaded", error) from error


def _convert(name: str, config: Path, weights: Path, tokenizer: Path, folder: Path) -> None:
    """Into a folder that can be copied to other machines."""
    try:
        from gossamer.focus.model_conversion import convert

        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / _TOKENIZER, tokenizer.read_bytes())
        write_atomically(folder / _CONVERTED, convert(config, weights))
    except Exception as error:  # each library has errors of its own
        raise ModelUnavailable(name, "could not be converted", error) from error
