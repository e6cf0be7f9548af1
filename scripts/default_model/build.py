"""Build the models that come with the package from public data, and put them in src/gritner/models.

    PYTHONPATH=benchmarks python scripts/default_model/build.py --wikipedia FILE --work FOLDER

It needs git, Tesseract, the dev and train extras, and a GPU. Run the same command again to resume.
"""

import logging
import shutil
from dataclasses import replace
from itertools import chain
from pathlib import Path

import calibrating
import distilling
import field_sets
import mixture
import networks
import numpy as np
import sources
import texts
from common import options
from encoded import Encoded

from gritner.model.files import DIFFERENCE
from gritner.model.manifest import ModelManifest
from gritner.model.source import PACKAGED
from gritner.storage import MANIFEST, replacing

LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt"]  # Those with figures in docs/results.md.
DEV_WORDS = 15_000
CARD = """# The models that come with gritner

They find people (PER), places (LOC), organisations (ORG) and other names (MISC) in text of many kinds and
languages. [The results](../../../docs/results.md) give their scores and how those were measured. Each is a
difference of low rank from the first layers of an encoder on the hub, with a CRF.

| Model | Encoder | Layers | Rank |
| --- | --- | --- | --- |
{models}

`scripts/default_model/build.py` made them. It fine-tuned XLM-RoBERTa-large on the labelled sources below, and
had that teacher label all of them. Those marked "text" are therefore model-labelled. The two models then learnt
the teacher's chances, from text that was varied with other names, other letter case, typos and OCR. Sentences
that also occur in the test sets were left out.

The thresholds and temperatures were fitted on dev data that included parts of CoNLL-03, Tweebank and hipe2020.
No weight learnt from those three, although `dslim/bert-base-NER` learnt from CoNLL-03.

| Source | Made by | Licence |
| --- | --- | --- |
{sources}
"""


def students_data(work: Path, wikipedia: Path, data: Path) -> Encoded:
    tests = field_sets.test_documents(data)
    labelled = mixture.without_tests(mixture.evidence_sets(work, wikipedia), tests)
    sets = labelled | mixture.without_tests(mixture.plain_sets(work, wikipedia), tests)
    if not (path := work / "chances.npy").exists():
        lessons = distilling.as_written([*chain(*mixture.teacher_passages(labelled, work))])
        teacher = networks.trained(networks.TEACHER, lessons, work / "teacher")
        with replacing(path) as draft:
            np.save(draft, networks.labelled(teacher, distilling.as_written([*chain(*sets.values())])))
    distilling.take_chances(sets, np.load(path))
    return Encoded.load(*distilling.repaired(sets, work))


def card() -> str:
    used = dict.fromkeys([*sources.ALL, *(one.source for one in texts.TEXTS)])
    listed = [(f"{one.title} (`{one.repository}`)", one.credit, one.licence) for one in used]
    models = [
        (name, f"`{plan.settings.encoder}`", str(plan.settings.layers), str(plan.settings.rank))
        for name, plan in networks.STUDENTS.items()
    ]
    models, listed = (
        "\n".join(f"| {' | '.join(row)} |" for row in rows) for rows in (models, listed + sources.OTHERS)
    )
    return CARD.format(models=models, sources=listed)


def ship(name: str, folder: Path, fields: dict[str, calibrating.Scored]) -> None:
    calibration, shipped = calibrating.best_calibration(fields), PACKAGED / name
    for title, field in fields.items():
        print("{}, {}: F1 {:.1f}, calibration error {:.3f}".format(name, title, *field.measured(calibration)))
    shipped.mkdir(parents=True, exist_ok=True)
    for file in (DIFFERENCE, "config.json"):
        shutil.copyfile(folder / file, shipped / file)
    replace(ModelManifest.load(folder), calibration=calibration, languages=LANGUAGES).save(shipped)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for downloads and checkpoints")
    parser.add_argument("--wikipedia", type=Path, required=True, help="English articles, in JSONL")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    folders = {name: arguments.work / name for name in networks.STUDENTS}
    if unfinished := [name for name, folder in folders.items() if not (folder / MANIFEST).exists()]:
        data = students_data(arguments.work, arguments.wikipedia, arguments.data)
        for name in unfinished:
            networks.trained(networks.STUDENTS[name], data, folders[name])
    fields = calibrating.dev_fields(arguments.data, DEV_WORDS)
    for name, folder in folders.items():
        ship(name, folder, calibrating.scored(folder, fields))
    (PACKAGED / "README.md").write_text(card(), "utf-8")


if __name__ == "__main__":
    main()
