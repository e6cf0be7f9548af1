"""The one training loop. Its schedule follows the epochs or the clock, whichever runs out first."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from accelerate import Accelerator

from gritner.errors import GritnerError, option
from gritner.model.decoding import Decoder
from gritner.progress import LOG_SECONDS, log
from gritner.training.checkpoints import load_state, save_state
from gritner.training.corpus import Sentence, some_of, word_count
from gritner.training.evaluation import sentence_f1
from gritner.training.examples import STEP_SUBTOKENS, ExampleMaker, Examples, Step
from gritner.training.network import Network, padded
from gritner.training.objectives import label_loss

WARM_UP = 0.06
SAVE_SECONDS = 120.0
ESTIMATE_STEPS = 8
DEV_SHARE, MIN_DEV_WORDS = 0.04, 2000  # Each checkpoint is scored on this share of the words to be trained.
CLOSING_EPOCHS, MAX_CLOSING_SHARE = 8, 0.25  # The share is of the planned words, and of the time.


class Stage(NamedTuple):
    """One rise and fall of the learning rate."""

    train: list[Sentence]
    dev: list[Sentence]
    words: float
    checkpoints: int
    later_words: float  # Those of the next stage, for which time is kept.


def has_fast_bfloat16(device: torch.device) -> bool:
    """Processors that only emulate it are a hundred times slower than in float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


class Loop:
    def __init__(
        self,
        network: Network,
        maker: ExampleMaker,
        folder: Path,
        accelerator: Accelerator,
        started: float,
        measure: str,
    ) -> None:
        """`started` is when the command began, by `time.monotonic`. `measure` names the dev score."""
        self._measure = measure
        self._network, self._maker, self._folder, self._accelerator = network, maker, folder, accelerator
        self._recipe = maker.recipe
        network.to(accelerator.device)
        self._optimizer = torch.optim.AdamW(
            network.parameter_groups(), betas=(0.9, 0.98), weight_decay=0.0, fused=True
        )
        self.state = load_state(folder, network, self._optimizer)
        self._shared = accelerator.prepare_model(network)
        self._started = started - self.state.seconds
        self._is_half = has_fast_bfloat16(accelerator.device)
        self._dev: Examples | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def run(
        self,
        train: list[Sentence],
        dev: list[Sentence],
        closing: list[Sentence],
        seconds: float,
        before_closing: Callable[[], None] = lambda: None,
    ) -> None:
        """Leaves the best weights in the folder, once the epochs are done or the command is `seconds` old.

        Any `closing` sentences are then learnt alone, on a schedule of their own, and those weights are kept.
        """
        state, recipe = self.state, self._recipe
        processes = self._accelerator.num_processes
        how = f"{self._accelerator.device.type}, {'bfloat16' if self._is_half else 'float32'}"
        log.info(
            f"Training {recipe.encoder} ({how})" + (f" in {processes} processes." if processes > 1 else ".")
        )
        if state.steps:
            log.info(f"Resuming at {state.progress:.0%}.")
        planned = recipe.epochs * word_count(train)
        closing_words = min(CLOSING_EPOCHS * word_count(closing), MAX_CLOSING_SHARE * planned)
        if not state.is_closing:
            self._stage(Stage(train, dev, planned, recipe.checkpoints, closing_words), seconds)
        if closing and not state.is_closing:
            paused = self.seconds
            before_closing()
            seconds += self.seconds - paused  # Its time was set aside by the caller.
            state.begin_closing()
            self._optimizer.state.clear()
        if closing:
            log.info(f"Closing on {len(closing):,} sentences.")
            self._stage(Stage(closing, [], closing_words, 1, 0), seconds)
        self._accelerator.wait_for_everyone()

    def _stage(self, stage: Stage, seconds: float) -> None:
        state = self.state
        began, first_progress, first_words = self.seconds, state.progress, state.words
        saved = reported = began
        steps = self._steps(stage.train) if state.progress < 1 else ()
        for taken, step in enumerate(steps, 1):
            loss = self._learn(step, len(step.targets) / stage.words)
            spent, allowed = self.seconds - began, max(seconds - began, 1e-3)
            state.words += int(self._of_all_processes(len(step.targets)).sum())
            speed = (state.words - first_words) / spent
            own = allowed - min(stage.later_words / speed, MAX_CLOSING_SHARE * allowed)
            by_clock = self._of_all_processes(first_progress + (1 - first_progress) * spent / own).max()
            state.progress = min(max(state.progress, state.words / stage.words, float(by_clock)), 1)
            if taken == ESTIMATE_STEPS or self.seconds > reported + LOG_SECONDS:
                reported, epoch = self.seconds, state.words / word_count(stage.train)
                left = min((stage.words + stage.later_words - state.words) / speed, allowed - spent)
                log.info(
                    f"Training: {state.progress:.0%}, epoch {epoch:.2f}, loss {loss:.3f}, "
                    f"{speed:,.0f} words a second, {max(left, 0) / 60:.1f} minutes left"
                )
            reached = int(state.progress * stage.checkpoints)
            is_due, state.checkpoints = reached > state.checkpoints, reached
            if self._accelerator.is_main_process and (is_due or self.seconds > saved + SAVE_SECONDS):
                self._checkpoint(stage.dev if is_due else [])
                saved = self.seconds
            if state.progress == 1:
                break

    def _steps(self, train: list[Sentence]) -> Iterator[Step]:
        """This process's share, from where the run stands. Each chunk has its own seed."""
        state, processes = self.state, self._accelerator.num_processes
        size = STEP_SUBTOKENS * (2 if self._accelerator.device.type == "cuda" else 1)
        while True:
            for stretches in islice(self._maker.chunks(train, state.epoch), state.chunk, None):
                rng = random.Random(f"{self._recipe.seed} {state.epoch} {state.chunk}")
                steps = self._maker.training(stretches, rng).steps(self._maker.views.trained, rng, size)
                while state.step < len(steps):
                    state.step += processes
                    yield steps[(state.step - 1 - self._accelerator.process_index) % len(steps)]
                state.chunk, state.step = state.chunk + 1, 0
            state.epoch, state.chunk = state.epoch + 1, 0

    def _learn(self, step: Step, share: float) -> float:
        """`share` is how much of its stage this step is."""
        state, network = self.state, self._network
        state.steps += 1
        torch.manual_seed(hash((self._recipe.seed, state.steps, self._accelerator.process_index)))
        rate = min((state.progress + share) / WARM_UP, (1 - state.progress) / (1 - WARM_UP), 1)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * rate
        network.train(state.epoch >= self._recipe.dropout_from_epoch)
        with torch.autocast(self._accelerator.device.type, torch.bfloat16, self._is_half):
            views = self._shared(step)
        targets = padded(torch.from_numpy(step.targets).to(views[0].mask.device), views[0].mask)
        soft_labels = self._recipe.soft_labels and not state.is_closing
        loss: torch.Tensor = sum(label_loss(network.crf, view, targets, soft_labels) for view in views)
        loss = loss + self._maker.views.loss(network.crf, views)
        self._accelerator.backward(loss / STEP_SUBTOKENS)
        if not torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
            raise GritnerError(
                f"Training diverged at step {state.steps:,}. Delete {self._folder}, and try again with a "
                f"{option('learning_rate')} below {self._recipe.learning_rate:g}."
            )
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(loss.detach()) / len(step.targets)

    def _of_all_processes(self, value: float) -> torch.Tensor:
        """They must agree on the schedule, and stop at the same step."""
        return self._accelerator.gather(torch.tensor([value], device=self._accelerator.device))

    def _checkpoint(self, dev: list[Sentence]) -> None:
        state = self.state
        is_best = state.is_closing or not state.history
        if dev:
            f1 = round(self._dev_f1(dev), 2)
            is_best = all(f1 >= one["dev_f1"] for one in state.history)
            state.history.append({"minutes": round(self.seconds / 60, 2), "words": state.words, "dev_f1": f1})
            log.info(f"{self._measure} at {state.progress:.0%}: {f1:.2f}")
        if is_best:
            self._network.save_weights(self._folder)
        state.seconds = self.seconds
        save_state(self._folder, self._network, self._optimizer, state)

    def _dev_f1(self, dev: list[Sentence]) -> float:
        state, network = self.state, self._network.eval()
        if self._dev is None:
            state.dev_words = state.dev_words or DEV_SHARE * state.words / state.progress
            self._dev = self._maker.evaluation(some_of(dev, max(state.dev_words, MIN_DEV_WORDS)))
        scores = np.empty_like(self._dev.targets)
        with torch.no_grad(), torch.autocast(self._accelerator.device.type, torch.bfloat16, self._is_half):
            for step in self._dev.steps(self._maker.views.trained[-1:]):
                [view] = network(step)
                scores[step.views[0].rows] = view.scores[view.mask].cpu().numpy()
        transitions = network.crf.transitions.detach().cpu().numpy()
        decoder = Decoder(self._maker.tag_set.tags, transitions=transitions)
        return sentence_f1(self._dev, scores, decoder, "balance" in self._recipe.parts)
