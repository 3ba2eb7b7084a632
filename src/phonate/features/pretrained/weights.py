"""Where an encoder's weights lie on this computer, and their checksum. Only `fetch_encoder` uses the network."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from phonate.core.errors import ModelError, UsageError
from phonate.core.files import PathLike, atomic_file, cache_directory

WHISPER_TINY = "openai/whisper-tiny"
# The revision and checksum that the documented figures of `auto-large` rest on.
_PINNED = {
    WHISPER_TINY: (
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "6b8b441590a7cdfec47a1fe50835d5d58f6afb729bb4f8e121ae5f1825db3ef1",
    )
}
# No pickled weights and no code, since either would run whatever its publisher wrote.
_FILES = (
    "config.json",
    "preprocessor_config.json",
    "model.safetensors",
    "model-*.safetensors",
    "*.index.json",
)
KINDS = ("whisper", "wav2vec2", "hubert", "wavlm")


@dataclass(frozen=True)
class Weights:
    """`name` is the encoder's on the hub, or its folder's without the path, which could name someone."""

    name: str
    folder: Path
    checksum: str

    @property
    def shape(self) -> tuple[int, int]:
        """The number of hidden states, the input to the first layer included, and their width."""
        config = _config(self.folder)
        if config["model_type"] == "whisper":
            return config["encoder_layers"] + 1, config["d_model"]
        return config["num_hidden_layers"] + 1, config["hidden_size"]


def fetch_encoder(source: PathLike) -> Weights:
    """Make a pretrained speech encoder ready for use as the feature set and method `encoder:NAME`.

    It needs the extra `encoders`.

    Parameters
    ----------
    source : str or path
        A name on the Hugging Face Hub to download, which may end in @ and a revision, or a folder that holds one.

    Returns
    -------
    object
        The encoder's `name`, its `folder` and the `checksum` of its weights.

    Examples
    --------
    >>> phonate.fetch_encoder("openai/whisper-tiny").name  # doctest: +SKIP
    'openai/whisper-tiny'
    """
    require_libraries()
    if not Path(source).expanduser().is_dir():
        try:
            _snapshot(str(source), download=True)
        except Exception as error:  # the hub's client and the HTTP library under it share no narrower base
            cause = next(iter(str(error).splitlines()), type(error).__name__)
            raise UsageError(
                f"{source} is no folder, and could not be downloaded from the hub: {cause}"
            ) from error
    return find_weights(str(source))


def find_weights(source: str) -> Weights:
    """By a folder's path, or by the name of an encoder that is already on this computer."""
    require_libraries()
    if source in _PINNED:
        return pinned_weights(source, _PINNED[source][1])
    if Path(source).expanduser().is_dir():
        folder, name = Path(source).expanduser().resolve(), shared_name(source)
    else:
        named = [one.folder for one in _noted() if one.name == source]
        folder, name = _downloaded(source) or next(iter(named), Path(source)), source
    if not folder.is_dir():
        raise UsageError(
            f"The encoder {source} is not on this computer, and phonate downloads nothing unasked. "
            f"To get it from the Hugging Face Hub, run: phonate encoder {source}"
        )
    _require_encoder(folder, name)
    weights = Weights(name, folder, _checksum(folder))
    _note(weights)
    return weights


def pinned_weights(name: str, checksum: str) -> Weights:
    """The very weights that a recipe names, wherever they now lie."""
    require_libraries()
    folders = [one.folder for one in _noted() if one.checksum == checksum]
    if not any(_checksum(folder) == checksum for folder in folders):
        folders += filter(None, [_downloaded(name)])
    for folder in folders:
        if _checksum(folder) == checksum:
            return Weights(name, folder, checksum)
    state = "The copy on this computer differs" if folders else "They are not on this computer"
    from_hub = f"run `phonate encoder {name}` to download them, or " * ("/" in name)
    raise ModelError(
        f"This needs the weights of the encoder {name} (checksum {checksum[:12]}). {state}, and phonate downloads "
        f"nothing unasked: {from_hub}run `phonate encoder FOLDER` on a folder that holds them."
    )


def shared_name(source: str) -> str:
    folder = Path(source).expanduser()
    return folder.resolve().name if folder.is_dir() else source


def require_libraries() -> None:
    if not all(map(find_spec, ("torch", "transformers", "huggingface_hub"))):
        raise UsageError(
            'A pretrained encoder needs more libraries. In the phonate folder, run: pip install ".[encoders]"'
        )


def _snapshot(name: str, *, download: bool) -> Path:
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    wanted = _PINNED[name][0] if name in _PINNED else revision or None
    return Path(
        snapshot_download(
            repository, revision=wanted, allow_patterns=list(_FILES), local_files_only=not download
        )
    )


def _downloaded(name: str) -> Path | None:
    try:
        return _snapshot(name, download=False)
    except (OSError, ValueError):  # not in the hub's cache, or no name that the hub could have
        return None


def _files(folder: Path) -> list[Path]:
    return sorted({path for pattern in _FILES for path in folder.glob(pattern) if path.is_file()})


def _config(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "config.json").read_bytes())


def _require_encoder(folder: Path, name: str) -> None:
    held = {path.name for path in _files(folder)}
    if not ({"config.json", "preprocessor_config.json"} <= held and any(folder.glob("model*.safetensors"))):
        raise UsageError(
            f"The encoder {name} must have config.json, preprocessor_config.json and its weights as "
            "model.safetensors, as transformers' save_pretrained writes them. Pickled weights are not read."
        )
    try:
        kind = _config(folder).get("model_type")
    except ValueError as error:
        raise UsageError(f"The config.json of the encoder {name} is damaged.") from error
    if kind not in KINDS:
        raise UsageError(
            f"{name} is a model of type {kind!r}. phonate takes these speech encoders: {', '.join(KINDS)}."
        )


def _checksum(folder: Path) -> str:
    """Of the settings too, which decide the values as much as the weights do."""
    digests = [_digest(path, path.stat().st_size, path.stat().st_mtime_ns) for path in _files(folder)]
    return hashlib.sha256(b"".join(digests)).hexdigest()


@cache
def _digest(path: Path, size: int, changed_ns: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _note(weights: Weights) -> None:
    """A model names its weights only by checksum, so workers and later runs look up the folder here."""
    notes = cache_directory() / "encoders"
    try:
        notes.mkdir(parents=True, exist_ok=True)
        with atomic_file(notes / f"{weights.checksum}.json") as scratch:
            scratch.write_text(json.dumps([weights.name, str(weights.folder)]), encoding="utf-8")
    except OSError as error:
        if not _downloaded(weights.name):
            raise UsageError(
                f"An encoder's folder must be noted in {notes}, which cannot be written."
            ) from error


def _noted() -> list[Weights]:
    """The latest first."""
    found = []
    for path in sorted((cache_directory() / "encoders").glob("*.json"), key=os.path.getmtime, reverse=True):
        with suppress(OSError, ValueError):
            name, folder = json.loads(path.read_bytes())
            found.append(Weights(name, Path(folder), path.stem))
    return [one for one in found if one.folder.is_dir()]
