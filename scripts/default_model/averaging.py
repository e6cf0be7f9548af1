"""A model between two stages of training, which does better than either on dev data."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from gritner.model.difference import DOWN, UP
from gritner.model.files import DIFFERENCE
from gritner.storage import MANIFEST


def average(earlier: Path, later: Path, share: float, output: Path) -> None:
    """`share` is the later one's. Its thin matrices begin with those of the earlier, its start."""
    first, weights = load_file(earlier / DIFFERENCE), load_file(later / DIFFERENCE)
    for name, values in weights.items():
        if name.endswith(f".{UP}"):
            values[:, first[name].shape[1] :] *= share
        elif not name.endswith(f".{DOWN}"):
            values[:] = (1 - share) * first[name].astype(np.float32) + share * values.astype(np.float32)
    output.mkdir(exist_ok=True)
    save_file(weights, output / DIFFERENCE, {"format": "pt"})
    for name in ("config.json", MANIFEST):
        shutil.copyfile(later / name, output / name)
