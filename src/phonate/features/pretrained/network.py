"""An encoder loaded by transformers, on the GPU if there is one."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers

from phonate.core.errors import ModelError
from phonate.features.pretrained.encoder import RATE_HZ, WINDOW_SAMPLES
from phonate.features.pretrained.weights import Weights

_WINDOWS_AT_ONCE = {"cpu": 8, "cuda": 64}


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


class Network:
    def __init__(self, weights: Weights) -> None:
        self._prepare = transformers.AutoFeatureExtractor.from_pretrained(
            weights.folder, local_files_only=True, trust_remote_code=False
        )
        model, loading = transformers.AutoModel.from_pretrained(
            weights.folder,
            local_files_only=True,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
        # transformers fills what a file lacks with random numbers. The decoder and the training mask are never used.
        if any(not key.startswith(("decoder.", "masked_spec_embed")) for key in loading["missing_keys"]):
            raise ValueError("some of the encoder's weights are missing")
        if model.config.model_type == "whisper":
            model = _shortened(model.encoder, WINDOW_SAMPLES // self._prepare.hop_length // 2)
        self._device = device()
        self._model = model.eval().to(self._device)

    def moments(self, windows: np.ndarray) -> np.ndarray:
        """Shape (windows, 2, hidden states, units): the mean and the variance over each window's frames."""
        size = _WINDOWS_AT_ONCE[self._device]
        return np.concatenate([self._moments(windows[at : at + size]) for at in range(0, len(windows), size)])

    def _moments(self, windows: np.ndarray) -> np.ndarray:
        inputs = self._prepare(list(windows), sampling_rate=RATE_HZ, padding="longest", return_tensors="pt")
        # Convolutions on a GPU keep only three digits unless told otherwise, and a model must score alike anywhere.
        with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            given = inputs[self._model.main_input_name].to(self._device)
            states = torch.stack(self._model(given, output_hidden_states=True).hidden_states, dim=1)
            means = states.mean(dim=2, keepdim=True)
            return torch.stack([means[:, :, 0], (states - means).square().mean(dim=2)], dim=1).cpu().numpy()


@lru_cache(maxsize=2)
def load(weights: Weights) -> Network:
    messages = transformers.logging
    verbosity, had_bar = messages.get_verbosity(), messages.is_progress_bar_enabled()
    messages.set_verbosity_error()  # it would list the layers that an encoder leaves unused, in every worker
    messages.disable_progress_bar()
    try:
        return Network(weights)
    except Exception as error:  # transformers and safetensors share no narrower base
        raise ModelError(f"The encoder {weights.name} cannot be loaded: {error}") from error
    finally:
        messages.set_verbosity(verbosity)
        if had_bar:
            messages.enable_progress_bar()


def _shortened(whisper: Any, frames: int) -> torch.nn.Module:
    """Whisper's encoder pads all input to 30 s. With its table of positions cut, it takes one window as it is."""
    whisper.embed_positions = torch.nn.Embedding.from_pretrained(whisper.embed_positions.weight[:frames])
    whisper.config.max_source_positions = whisper.max_source_positions = frames
    return whisper
