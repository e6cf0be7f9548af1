"""The speed of repair as `tag` runs it, beside spaCy's entity recogniser on the same text."""

import time
from collections.abc import Callable

import corpora
import spacy
from common import options, save
from field_sets import fields

from gritner import Document
from gritner.language import LanguageStep
from gritner.parallel import batched
from gritner.repairing.by_language import repair_step
from gritner.settings import RepairSettings
from gritner.tagger import Tagger

WORDS = 20_000
TEXTS = ["CoNLL-03", "Web", "Tweebank", "Web, typos 0.2", "HIPE, en", "HIPE, de", "HIPE, fr"]


def words_a_second(work: Callable[[list], object], documents: list[Document]) -> float:
    """The first tenth warms everything up, and is not timed."""
    cut = len(documents) // 10 + 1
    list(work([one.text for one in documents[:cut]]))
    started = time.process_time()
    list(work([one.text for one in documents[cut:]]))
    return corpora.word_count(documents[cut:]) / (time.process_time() - started)


def main() -> None:
    sets, rows = fields(options(__doc__).parse_args().data, "test"), []
    peer = spacy.load("en_core_web_sm", enable=["ner"])
    for name in TEXTS:
        documents = next(batched(sets[name].documents, WORDS, lambda one: corpora.word_count([one])))
        repair = Tagger([LanguageStep(None), repair_step(RepairSettings(), None, 1)])
        ours, theirs = (words_a_second(one.pipe, documents) for one in (repair, peer))
        rows.append({"Text": name, "Repair": int(round(ours, -2)), "spaCy": int(round(theirs, -2))})
        rows[-1]["Ratio"] = round(ours / theirs, 1)
    save(
        "repair_step",
        "Speed of repair",
        f"Words a second of processor time on one thread, over up to {WORDS:,} words of raw text from each "
        "test set. Repair runs without its language model, and its time includes tokenising and detecting "
        "the language. spaCy runs only the entity recogniser of its small English model.",
        "python benchmarks/repair_step.py",
        rows,
    )


if __name__ == "__main__":
    main()
