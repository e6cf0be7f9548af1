"""The teacher and its students, and training them on encoded sentences. This part needs a GPU."""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import torch
from accelerate import Accelerator
from encoded import TAGS, Encoded, as_bytes

from gritner.model.manifest import ModelManifest
from gritner.model.masked import LANGUAGE_MODEL
from gritner.model.source import find_encoder
from gritner.settings import PARTS, TrainSettings
from gritner.training.corpus import Sentence
from gritner.training.examples import Step
from gritner.training.loop import Loop, has_fast_bfloat16
from gritner.training.network import Network, padded
from gritner.training.recipe import default_recipe
from gritner.training.views import Views

LARGE = "FacebookAI/xlm-roberta-large@c23d21b0620b635a76227c604d44e43a9f0ee389"
MINI = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
LABELLING_SUBTOKENS = 2**16


class Plan(NamedTuple):
    settings: TrainSettings
    step_subtokens: int
    is_student: bool = True  # It learns a teacher's chances, and not evidence.


def _student(encoder: str, **settings: float) -> Plan:
    return Plan(
        TrainSettings(encoder=encoder, without=["typos", "balance", "names", "adaptation"], **settings), 8192
    )


TEACHER = Plan(TrainSettings(encoder=LARGE, without=PARTS, epochs=2, learning_rate=2.5e-5), 4096, False)
# Repair's language model is the default's encoder too, so users download only one.
STUDENTS = {
    "default": _student(LANGUAGE_MODEL, layers=9, freeze=2, rank=64, epochs=3, learning_rate=1e-3),
    "small": _student(MINI, layers=3, freeze=0, rank=128, epochs=4, learning_rate=2e-3),
}


class _EncodedLoop(Loop):
    data: Encoded
    step_subtokens: int

    def _steps(self, _: list[Sentence]) -> Iterator[Step]:
        state = self.state
        while True:
            rng = np.random.default_rng(state.epoch)
            for windows in self.data.groups(self.step_subtokens, rng)[state.step :]:
                state.step += 1
                yield self.data.step(windows, rng)
            state.epoch, state.step = state.epoch + 1, 0


def trained(plan: Plan, data: Encoded, folder: Path, seconds: float = float("inf")) -> Network:
    """It goes on from the checkpoint in the folder, if there is one."""
    source, words = find_encoder(plan.settings.encoder), len(data.targets)
    recipe = default_recipe(replace(plan.settings, checkpoints=1), source, None, words)
    # A difference of low rank cannot learn so much text by heart.
    recipe = replace(recipe, soft_labels=plan.is_student, dropout_from_epoch=99 if recipe.rank else 0)
    torch.manual_seed(0)
    network = Network(source, TAGS.tags, recipe)
    folder.mkdir(parents=True, exist_ok=True)
    network.save_settings(folder)
    maker, accelerator = SimpleNamespace(recipe=recipe, views=Views()), Accelerator()
    loop = _EncodedLoop(network, maker, folder, accelerator, time.monotonic(), "")
    loop.data, loop.step_subtokens = data, plan.step_subtokens
    loop.run([Sentence(None, range(words), [])], [], [], seconds)  # It only counts that sentence's words.
    ModelManifest(True, "", True, False, asdict(recipe), hint_layer=recipe.hint_layer).save(folder)
    return network


def labelled(teacher: Network, data: Encoded) -> np.ndarray:
    """[words, tags]: the teacher's chances, given the evidence in the data's targets."""
    chances, device = np.zeros_like(data.targets), teacher.crf.transitions.device
    with torch.no_grad():
        for step in data.steps(LABELLING_SUBTOKENS):
            with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
                [view] = teacher.eval()(step)
            evidence = padded(torch.from_numpy(step.targets).to(device), view.mask).clamp(min=1e-9)
            marginals = teacher.crf.log_marginals(view.scores + evidence.log(), view.mask).exp()
            chances[step.views[0].rows] = as_bytes(marginals[view.mask].cpu().numpy())
    return chances
