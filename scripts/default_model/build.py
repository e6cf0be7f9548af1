"""Build the default model from public data, and put it in src/gritner/models/default with its card.

    PYTHONPATH=benchmarks python scripts/default_model/build.py --wikipedia FILE --work FOLDER

It needs git, Tesseract, the dev and train extras, and spaCy's en_core_web_trf. On two cores it takes about
three hours. Run the same command again to resume.
"""

import logging
import shutil
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import calibrating
import mixture
import sources
from averaging import average
from common import options
from field_sets import test_documents
from teaching import TAGS

from gritner.model.files import DIFFERENCE
from gritner.model.manifest import ModelManifest
from gritner.model.masked import LANGUAGE_MODEL
from gritner.model.source import PACKAGED, find_encoder
from gritner.settings import TrainSettings
from gritner.storage import MANIFEST
from gritner.training.corpus import word_count
from gritner.training.recipe import default_recipe
from gritner.training.run import Run, require_training

# The mixture has its noise already. Repair's language model is this encoder too, so users download only one.
SETTINGS = TrainSettings(layers=9, freeze=4, rank=32, epochs=1, without=["typos", "balance"], checkpoints=1)
RATES = (6e-4, 5e-4, 5e-4)  # Of each stage.
LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt"]  # Those with figures in docs/results.md.
DEV_WORDS = 12_000
CARD = """# The default model of gritner

It finds people (PER), places (LOC), organisations (ORG) and other names (MISC) in text of many kinds and
languages. [The results](../../../../docs/results.md) give its scores and how they were measured.

It is a difference of rank {rank} from the first {layers} layers of XLM-RoBERTa, with a CRF. The encoder is
`{encoder}`.

`scripts/default_model/build.py` trained it on about {millions:.1f} million words from the sources below.
Some were read more than once, with other names, in other letter case, with typos or through OCR. Those that
gave only text were model-labelled by the teachers. The weights are the mean of those after the last two
of three stages. The threshold and temperatures were fitted on dev data that
included parts of CoNLL-03, Tweebank and hipe2020. No weight learnt from those three, although the teacher
`dslim/bert-base-NER` learnt from CoNLL-03.

| Source | Made by | Licence |
| --- | --- | --- |
{sources}
"""


def train(stage: int, start: str | Path, arguments: Namespace) -> Path:
    work, minutes = arguments.work, arguments.minutes
    folder = work / f"stage-{stage}"
    if (folder / MANIFEST).exists() and ModelManifest.load(folder).is_finished:
        return folder
    sentences = mixture.training_sentences(work, arguments.wikipedia, test_documents(arguments.data), stage)
    require_training()
    from gritner.training.fitting import fit

    source, settings = find_encoder(start), replace(SETTINGS, minutes=minutes, learning_rate=RATES[stage])
    recipe = default_recipe(settings, source, None, word_count(sentences))
    dev = [one for passage in mixture.held_out(work)["germeval dev"] for one in passage]
    labels = "people's labels, and model-labelled text"
    fit(Run(source, recipe, TAGS, sentences, dev, None, labels), folder, time.monotonic())
    return folder


def card() -> str:
    listed = [(f"{one.title} (`{one.repository}`)", one.credit, one.licence) for one in sources.ALL]
    rows = "\n".join(f"| {' | '.join(row)} |" for row in listed + sources.OTHERS)
    millions = sum(map(sum, mixture.WORDS.values())) / 1000
    rank = SETTINGS.rank * len(RATES)
    return CARD.format(
        rank=rank, layers=SETTINGS.layers, encoder=LANGUAGE_MODEL, millions=millions, sources=rows
    )


def ship(folder: Path, fields: dict[str, calibrating.Scored]) -> None:
    calibration, shipped = calibrating.best_calibration(fields), PACKAGED / "default"
    for name, field in fields.items():
        print("{}: F1 {:.1f}, calibration error {:.3f}".format(name, *field.measured(calibration)))
    shipped.mkdir(parents=True, exist_ok=True)
    for name in (DIFFERENCE, "config.json"):
        shutil.copyfile(folder / name, shipped / name)
    manifest = replace(ModelManifest.load(folder), recipe={}, report=None)  # The card covers every stage.
    replace(manifest, calibration=calibration, languages=LANGUAGES).save(shipped)
    (shipped / "README.md").write_text(card(), "utf-8")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for downloads and checkpoints")
    parser.add_argument("--wikipedia", type=Path, required=True, help="English articles, in JSONL")
    parser.add_argument("--minutes", type=float, help="fit each stage of training into this time")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    stages, model = [LANGUAGE_MODEL], arguments.work / "averaged"
    for stage in range(len(RATES)):
        stages.append(train(stage, stages[-1], arguments))
    average(*stages[-2:], 0.5, model)
    replace(ModelManifest.load(model), folds_capitals=True).save(model)
    ship(model, calibrating.scored(model, calibrating.dev_fields(arguments.data, arguments.work, DEV_WORDS)))


if __name__ == "__main__":
    main()
