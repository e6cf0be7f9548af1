"""One run, from labelled sentences to a finished model's folder."""

import logging
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from gritner.errors import option
from gritner.model.calibration import UNCALIBRATED, Calibration
from gritner.model.classifier import Classifier
from gritner.model.manifest import ModelManifest, Report
from gritner.model.source import find_model
from gritner.model.windows import WindowCutter
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.recognition.hints import HintFeatures
from gritner.storage import StrPath, replacing
from gritner.training.card import estimate_lines, model_card, not_accuracy
from gritner.training.checkpoints import STATE, is_resumable
from gritner.training.corpus import hold_out, some_of, word_count
from gritner.training.estimate import estimate_of
from gritner.training.evaluation import DevRun, on_tokens
from gritner.training.examples import ExampleMaker
from gritner.training.folder import set_up
from gritner.training.languages import repair_of
from gritner.training.loop import MIN_DEV_WORDS, Loop
from gritner.training.network import Network
from gritner.training.run import Run
from gritner.words import RepairFunction

TARGETS = "training-targets.npy"
FINISHING_SHARE = 0.05  # Of the time allowed, what is kept for calibrating and scoring.
LEAST_TRAINING_SHARE = 0.3


def fit(run: Run, output: StrPath, started: float) -> dict[str, Any]:
    """Train, or go on with an unfinished run. `started` is when the command began, by `time.monotonic`."""
    folder, recipe, accelerator = Path(output), run.recipe, Accelerator(cpu=not torch.cuda.is_available())
    if not accelerator.is_main_process:
        log.setLevel(logging.ERROR)
    if not run.dev:
        run.train, run.dev = hold_out(run.train, needed=run.closing)
    is_new = not is_resumable(folder, run.key())
    accelerator.wait_for_everyone()
    torch.manual_seed(recipe.seed)
    network = Network(run.source, run.tag_set.tags, recipe)
    with accelerator.main_process_first():  # The others then find its work in the folder.
        if is_new and accelerator.is_main_process:
            with replacing(folder, tidy=True) as draft:
                draft.mkdir()
                network.save_settings(draft)
                set_up(draft, run)
        manifest = ModelManifest.load(folder)
        repair = repair_of(folder, manifest)
        _add_targets(run, folder / TARGETS, repair)
        run.views.prepare(folder, run.train, run.dev)
    hints = HintFeatures.of(replace(run.source, folder=folder, manifest=manifest))
    maker = ExampleMaker(recipe, run.tag_set, repair, hints, WindowCutter(run.source), run.views)
    loop = Loop(network, maker, folder, accelerator, started, run.measure)

    def before_closing() -> None:
        if run.held and accelerator.is_main_process:
            _save_estimate(run, folder, maker, Classifier(find_model(folder), usable_cores()), UNCALIBRATED)

    loop.run(run.train, run.dev, run.closing, _training_seconds(run, loop), before_closing)
    if accelerator.is_main_process:
        calibration, report = _assessed(run, folder, maker, loop)
        _finish(folder, replace(ModelManifest.load(folder), calibration=calibration), run, report)
    accelerator.wait_for_everyone()
    saved = asdict(ModelManifest.load(folder))
    return saved["report"] | {"estimate": saved["estimate"]}


def _save_estimate(
    run: Run, folder: Path, maker: ExampleMaker, classifier: Classifier, calibration: Calibration
) -> None:
    """At once, since a run that is resumed may have learnt those sentences."""
    examples = maker.evaluation([one.sentence for one in run.held])
    found = DevRun(classifier, examples, run.views.trained[-1]).found(calibration)
    spans = [on_tokens(*one, own) for one, own in zip(examples.sentences, found, strict=True)]
    estimate = estimate_of(run.held, spans, bool(run.closing))
    replace(ModelManifest.load(folder), estimate=estimate).save(folder)


def _training_seconds(run: Run, loop: Loop) -> float:
    """How old the command may be when training stops."""
    if run.recipe.minutes is None:
        return float("inf")
    allowed = 60 * run.recipe.minutes
    exporting = 1.2 * run.recipe.layers * (run.source.width / 768) ** 2 + 3
    exporting *= 2 if run.held and run.closing and not loop.state.is_closing else 1
    least = loop.seconds + LEAST_TRAINING_SHARE * allowed * (1 - loop.state.progress)
    if least > allowed and not loop.state.steps:
        log.warning(
            f"Preparing took {loop.seconds / 60:.1f} minutes, so this run will exceed {option('minutes')}."
        )
    return max(allowed * (1 - FINISHING_SHARE) - exporting, least)


def _add_targets(run: Run, path: Path, repair: RepairFunction) -> None:
    if run.labeller is None:
        return
    sentences = run.train + run.dev
    if not path.exists():
        targets = run.labeller(sentences, repair)
        with replacing(path) as draft:
            np.save(draft, targets.astype(np.float32))
    edges = np.cumsum([len(sentence.tokens) for sentence in sentences[:-1]], dtype=int)
    for sentence, targets in zip(sentences, np.split(np.load(path), edges), strict=True):
        sentence.targets = targets
        sentence.tags = [run.tag_set.tags[number] for number in targets.argmax(axis=1)]


def _assessed(run: Run, folder: Path, maker: ExampleMaker, loop: Loop) -> tuple[Calibration, Report]:
    recipe, state, calibration, scores = run.recipe, loop.state, UNCALIBRATED, {}
    dev = some_of(run.dev, max(2.5 * state.dev_words, MIN_DEV_WORDS)) if recipe.minutes else run.dev
    classifier = Classifier(find_model(folder), usable_cores())
    if dev:
        examples = maker.evaluation(dev)
        views = {name: DevRun(classifier, examples, name) for name in examples.views}
        calibration = views[run.views.trained[-1]].calibration(may_balance="balance" in recipe.parts)
        scores = {name: view.outcome(calibration).scores for name, view in views.items()}
    if run.held and not run.closing:
        _save_estimate(run, folder, maker, classifier, calibration)
    return calibration, Report(
        labels=run.labels,
        sentences=len(run.train),
        words=word_count(run.train),
        epochs=round((state.main_words or state.words) / word_count(run.train), 2),
        history=state.history,
        dev_words=word_count(dev),
        scores=scores,
        minutes=round(loop.seconds / 60, 1),
    )


def _finish(folder: Path, manifest: ModelManifest, run: Run, report: Report) -> None:
    (folder / "README.md").write_text(model_card(manifest, report, run), "utf-8")
    replace(manifest, is_finished=True, report=report).save(folder)
    for name in (STATE, TARGETS):
        (folder / name).unlink(missing_ok=True)
    for leftover in folder.glob(".*.partial"):  # From a kill during a write.
        shutil.rmtree(leftover)
    scores = "".join(f" {run.measure}, {view} view: {row['f1']:.2f}." for view, row in report.scores.items())
    caveat = f" {not_accuracy(manifest)}" if scores and not report.is_accuracy else ""
    log.info(f"{folder}: trained in {report.minutes} minutes.{scores}{caveat}")
    if manifest.estimate:
        log.info("\n".join(estimate_lines(manifest.estimate)))
