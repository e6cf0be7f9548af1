"""Training a tagger, on labelled text or on a model's own tags."""

import time
from typing import Annotated, Any

from gritner.api.arguments import OUTPUT_FLAGS, DecisionsPath
from gritner.errors import GritnerError, option
from gritner.formats.options import Inputs, LabelledInputs, ReadOptions
from gritner.options import Argument, Help, with_settings
from gritner.research.settings import PaperSettings
from gritner.settings import RunSettings, TrainSettings
from gritner.storage import StrPath

Folder = Annotated[StrPath, Help("A new folder for the model.", "FOLDER", OUTPUT_FLAGS)]


@with_settings
def train(
    train: Annotated[LabelledInputs, Argument("Labelled files.", "TRAIN...")],
    output: Folder,
    *,
    dev: Annotated[
        LabelledInputs | None, Help("Chooses the checkpoint. Default: a tenth of TRAIN.", "FILE")
    ] = None,
    clean: Annotated[
        LabelledInputs | None, Help("Checked sentences, by which the rest are relabelled.", "FILE")
    ] = None,
    noisy_labels: Annotated[bool, Help("Labels are often wrong, and none is checked.")] = False,
    noise_layer: Annotated[
        bool, Help("Use the checked sentences for a noise layer, not to relabel.")
    ] = False,
    estimate: Annotated[bool, Help("Hold checked sentences back to score the model. Default: on.")] = True,
    decisions: DecisionsPath = None,
    training: TrainSettings,
    method: PaperSettings,
    reading: ReadOptions,
) -> dict[str, Any]:
    """Train a tagger that withstands noisy text. Run the same command again to resume.

    Returns what the model card says: the dev `scores` for each view, the `history` of checkpoints, and
    the `estimate`.
    """
    started = time.monotonic()
    from gritner.training.checkpoints import check_output
    from gritner.training.run import Data, planned_run

    check_output(output)
    is_noisy = clean is not None or noisy_labels or noise_layer
    if is_noisy and training.keep_types:
        raise GritnerError(
            f"{option('keep_types', True)} cannot go with the options for wrong labels. Train with those "
            "first, and tag with each model in turn."
        )
    if decisions is None:
        data = Data.read(train, dev, clean, reading)
    else:
        from gritner.labels.decided import decided_data

        data = decided_data(train, dev, clean, reading, decisions, is_noisy)
    if method.paper or method.retriever:
        from gritner.research.training import paper_run

        run = paper_run(training, method, data)
    else:
        run = planned_run(training, data)
    if training.keep_types:
        from gritner.training.teaching import keeping_types

        run = keeping_types(run)
    if is_noisy:
        from gritner.labels.holding import held_back
        from gritner.labels.pairing import reported_pairing
        from gritner.labels.training import relabelled_run
        from gritner.research.noise_layer import with_noise_layer

        pairing = reported_pairing(run.train, data.checked)
        if estimate:
            run, pairing = held_back(run, pairing)
        run = (with_noise_layer if noise_layer else relabelled_run)(run, pairing)
    from gritner.training.fitting import fit

    return fit(run, output, started)


@with_settings
def harden(
    model: Annotated[
        StrPath | None, Argument("The model to learn from. Default: gritner's own.", "[MODEL]")
    ] = None,
    *,
    text: Annotated[Inputs, Help("Unlabelled text like yours.", "SOURCE...")],
    output: Folder,
    training: RunSettings,
    reading: ReadOptions,
) -> dict[str, Any]:
    """Make a model robust, or small, with no labels.

    The model tags the text, and learns those tags from corrupted, repaired copies of it. With `fast`, a
    small model learns them instead; `encoder` then names where that one starts from.
    """
    started = time.monotonic()
    from gritner.model.source import find_model
    from gritner.training.checkpoints import check_output
    from gritner.training.teaching import hardening_run

    check_output(output)
    run = hardening_run(find_model(model), text, training, reading)
    from gritner.training.fitting import fit

    return fit(run, output, started)
