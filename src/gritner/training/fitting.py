"""One run, from labelled sentences to a finished model's folder."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from gritner.hints import Hinter
from gritner.model.calibration import Calibration
from gritner.model.classifier import Classifier
from gritner.model.source import FORMAT, KIND, LEXICON, SENTENCES, ModelSource, find_model
from gritner.model.windows import WindowCutter
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.repair.adaptation import adapted_repairer
from gritner.repair.reading import Reader, as_written
from gritner.retrieval.model_context import retrieved_context
from gritner.storage import StrPath, read_manifest, replacing
from gritner.training.card import AS_GIVEN, NOT_ACCURACY, model_card
from gritner.training.checkpoints import STATE, Standing, is_resumable
from gritner.training.corpus import Sentence, TagSet, some_of, word_count
from gritner.training.evaluation import DevRun
from gritner.training.examples import ExampleMaker
from gritner.training.folder import set_up, update_manifest
from gritner.training.loop import MIN_DEV_WORDS, Loop
from gritner.training.network import Network
from gritner.training.recipe import Recipe

TARGETS = "training-targets.npy"
FINISHING_SHARE = 0.05  # Of the time allowed, what is kept for calibrating and scoring.
LEAST_TRAINING_SHARE = 0.3

Labeller = Callable[[list[Sentence], Reader], np.ndarray]  # Gives [tokens, tags].


@dataclass
class Run:
    source: ModelSource
    recipe: Recipe
    tag_set: TagSet
    train: list[Sentence]
    dev: list[Sentence]
    kb: StrPath | None
    labels: str = AS_GIVEN  # For the model card.
    labeller: Labeller | None = None  # Replaces the given labels of both sets.
    labeller_inputs: object = None  # What else it depends on, to tell one run from another.
    closing: list[Sentence] = field(default_factory=list)  # Of `train`, those to learn alone at the end.

    @property
    def measure(self) -> str:
        return "Dev F1" if self.labels == AS_GIVEN else "Agreement with the dev labels"

    def key(self) -> str:
        digest = hashlib.sha256(repr((self.recipe, self.labels, self.labeller_inputs, str(self.kb))).encode())
        for sentence in (*self.train, *self.dev):
            digest.update(repr((sentence.words, sentence.tags, sentence.context)).encode())
        return digest.hexdigest()


def fit(run: Run, output: StrPath, started: float) -> dict[str, Any]:
    """Train, or go on with an unfinished run. `started` is when the command began, by `time.monotonic`."""
    folder, recipe, accelerator = Path(output), run.recipe, Accelerator(cpu=not torch.cuda.is_available())
    if not accelerator.is_main_process:
        log.setLevel(logging.ERROR)
    is_new = not is_resumable(folder, run.key())
    accelerator.wait_for_everyone()
    torch.manual_seed(recipe.seed)
    network = Network(run.source, run.tag_set.tags, recipe)
    with accelerator.main_process_first():  # The others then find its work in the folder.
        if is_new and accelerator.is_main_process:
            with replacing(folder, tidy=True) as draft:
                draft.mkdir()
                network.save_settings(draft)
                set_up(draft, run.source, recipe, run.kb, run.train, run.key())
        manifest = read_manifest(folder, KIND, FORMAT)
        read = adapted_repairer(folder / LEXICON, ()).read if manifest["repair"] else as_written
        _add_targets(run, folder / TARGETS, read)
        _add_contexts(run, folder)
    hinter = Hinter.of(replace(run.source, folder=folder, manifest=manifest))
    maker = ExampleMaker(recipe, run.tag_set, read, hinter, WindowCutter(run.source))
    loop = Loop(network, maker, folder, accelerator, started, run.measure)
    loop.run(run.train, run.dev, run.closing, _training_seconds(run, loop))
    if accelerator.is_main_process:
        manifest |= _assessment(run, folder, maker, loop.standing)
        manifest["report"]["minutes"] = round(loop.seconds / 60, 1)
        _finish(folder, manifest, run)
    accelerator.wait_for_everyone()
    return dict(read_manifest(folder, KIND, FORMAT)["report"])


def _training_seconds(run: Run, loop: Loop) -> float:
    """How old the command may be when training stops."""
    if run.recipe.minutes is None:
        return float("inf")
    allowed = 60 * run.recipe.minutes
    exporting = 1.2 * run.recipe.layers * (run.source.width / 768) ** 2 + 3
    least = loop.seconds + LEAST_TRAINING_SHARE * allowed * (1 - loop.standing.progress)
    if least > allowed and not loop.standing.steps:
        log.warning(f"Preparing took {loop.seconds / 60:.1f} minutes, so this run will exceed --minutes.")
    return max(allowed * (1 - FINISHING_SHARE) - exporting, least)


def _add_targets(run: Run, path: Path, read: Reader) -> None:
    if run.labeller is None:
        return
    sentences = run.train + run.dev
    if not path.exists():
        targets = run.labeller(sentences, read)
        with replacing(path) as draft:
            np.save(draft, targets.astype(np.float32))
    edges = np.cumsum([len(sentence.tokens) for sentence in sentences[:-1]], dtype=int)
    for sentence, targets in zip(sentences, np.split(np.load(path), edges), strict=True):
        sentence.targets = targets
        sentence.tags = [run.tag_set.tags[number] for number in targets.argmax(axis=1)]


def _add_contexts(run: Run, folder: Path) -> None:
    retriever, form = run.recipe.retriever, run.recipe.context
    if retriever in (None, "gold"):
        return
    is_own = retriever == "self"
    for sentences in filter(None, (run.train, run.dev)):
        leave_out = is_own and sentences is run.train
        kb = folder / SENTENCES if is_own else run.kb
        find = retrieved_context(kb or "", retriever or "", form, is_cached=True, leave_out=leave_out)
        for sentence, context in zip(sentences, find([one.text for one in sentences]), strict=True):
            sentence.context = context


def _assessment(run: Run, folder: Path, maker: ExampleMaker, standing: Standing) -> dict[str, Any]:
    """The manifest's calibration and report."""
    recipe, calibration, scores = run.recipe, Calibration(1.0, 0.0), {}
    dev = some_of(run.dev, max(2.5 * standing.dev_words, MIN_DEV_WORDS)) if recipe.minutes else run.dev
    classifier = Classifier(find_model(folder), usable_cores())
    if dev:
        examples = maker.evaluation(dev)
        views = {"original": DevRun(classifier, examples, False)}
        if recipe.retriever:
            views["retrieval"] = DevRun(classifier, examples, True)
        calibration = [*views.values()][-1].calibration(may_balance="balance" in recipe.parts)
        scores = {name: view.outcome(calibration).scores for name, view in views.items()}
    report = {
        "labels": run.labels,
        "sentences": len(run.train),
        "words": word_count(run.train),
        "epochs": round((standing.main_words or standing.words) / word_count(run.train), 2),
        "history": standing.history,
        "dev_words": word_count(dev),
        "scores": scores,
    }
    return {"calibration": calibration._asdict(), "report": report}


def _finish(folder: Path, manifest: dict[str, Any], run: Run) -> None:
    (folder / "README.md").write_text(model_card(manifest, run.tag_set.tags), "utf-8")
    update_manifest(folder, manifest | {"is_finished": True})
    for name in (STATE, TARGETS):
        (folder / name).unlink(missing_ok=True)
    for leftover in folder.glob(".*.partial"):  # From a kill during a write.
        shutil.rmtree(leftover)
    views = manifest["report"]["scores"].items()
    scores = "".join(f" {run.measure}, {view} view: {row['f1']:.2f}." for view, row in views)
    if scores and run.labels != AS_GIVEN:
        scores += f" {NOT_ACCURACY}"
    log.info(f"{folder}: trained in {manifest['report']['minutes']} minutes.{scores}")
