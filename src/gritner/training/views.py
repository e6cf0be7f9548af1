"""How the network is shown each sentence. A method that adds to a sentence plugs in here."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gritner.model.manifest import ModelManifest
from gritner.model.windows import Window, WindowCutter
from gritner.training.corpus import Sentence

if TYPE_CHECKING:
    from torch import Tensor

    from gritner.training.crf import Crf
    from gritner.training.objectives import View


class Views:
    """One view: the sentence as it is."""

    trained: tuple[str, ...] = ("original",)  # The last chooses the checkpoint and the calibration.

    def set_up(self, folder: Path, manifest: ModelManifest, train: list[Sentence]) -> ModelManifest:
        """Called once, to add to a new model's folder."""
        return manifest

    def prepare(self, folder: Path, train: list[Sentence], dev: list[Sentence]) -> None:
        """Called whenever training starts or goes on."""

    def of(
        self, sentences: list[Sentence], windows: list[Window], cutter: WindowCutter
    ) -> dict[str, list[Window]]:
        return {"original": windows}

    def loss(self, crf: "Crf", views: Sequence["View"]) -> "Tensor | float":
        """What is added to each view's loss on the labels."""
        return 0.0
