"""Words a second and start-up time, beside the Hugging Face pipeline on the same model."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import corpora
import spacy
from common import options, run_measured, save, timed
from peers import TYPES as SPACY_TYPES
from transformers import pipeline

import gritner
from gritner import Document, Entity
from gritner.model.source import NEWS_MODEL as MODEL

BATCH_SIZES = (1, 4, 8, 32)
SENTENCE = "Angela Merkle met Barak Obsma in Berlim."

Found = list[list[tuple[int, int, str]]]


def pipeline_tagger(sentences: list[str], is_sorted: bool) -> Callable[[], Found]:
    peer = pipeline("token-classification", MODEL, aggregation_strategy="first")
    texts = sorted(sentences, key=len) if is_sorted else sentences
    peer(SENTENCE)
    _, best = min((timed(partial(peer, texts[::16], batch_size=size)), size) for size in BATCH_SIZES)

    def work() -> Found:
        found = dict(zip(texts, peer(texts, batch_size=best), strict=True))
        return [
            [(one["start"], one["end"], one["entity_group"]) for one in found[text]] for text in sentences
        ]

    return work


def spacy_tagger(sentences: list[str], model: str, **settings: object) -> Callable[[], Found]:
    nlp = spacy.load(model, **settings)
    list(nlp.pipe([SENTENCE] * 300))
    return lambda: [
        [
            (one.start_char, one.end_char, SPACY_TYPES[one.label_])
            for one in doc.ents
            if one.label_ in SPACY_TYPES
        ]
        for doc in nlp.pipe(sentences)
    ]


def own_tagger(texts: list, **settings: object) -> Callable[[], list[Document]]:
    tagger = gritner.load(**{"model": MODEL} | settings)  # A new one has seen no word.
    list(tagger.pipe([SENTENCE] * 300))
    return lambda: list(tagger.pipe(texts))


def measured(work: Callable[[], list], gold: list[Document]) -> tuple[float, float]:
    """Words a second, and F1."""
    found = []
    seconds = timed(lambda: found.extend(work()))
    if not isinstance(found[0], Document):
        found = [
            Document(
                text, entities=[Entity(start, end, text[start:end], label) for start, end, label in spans]
            )
            for text, spans in zip(corpora.sentences_of(gold), found, strict=True)
        ]
    return corpora.word_count(gold) / seconds, gritner.score(gold, found)["f1"]


def throughput(data: Path, folder: Path, small: str, spacy_model: str) -> list[dict[str, object]]:
    rows: dict[str, dict[str, object]] = {}
    for title, name in [("Clean", "clean"), ("Typos 0.2", "typos/0.2")]:
        documents = corpora.load(data, name, "test")[::5]
        sentences = corpora.sentences_of(documents)
        systems = {
            "Pipeline": partial(pipeline_tagger, sentences, False),
            "Pipeline, sorted by length": partial(pipeline_tagger, sentences, True),
            "spaCy small": partial(spacy_tagger, sentences, spacy_model),
            "spaCy small, entities only": partial(spacy_tagger, sentences, spacy_model, enable=["ner"]),
            "gritner": partial(own_tagger, documents),
            "gritner, each sentence a text": partial(own_tagger, sentences),
            "gritner --no-repair": partial(own_tagger, documents, repair=False),
            "gritner, small model": partial(own_tagger, documents, model=small),
        }
        figures = {system: measured(make(), documents) for system, make in systems.items()}
        whole = corpora.load(data, name, "test")
        gritner.write(whole, source := folder / "noisy.conll")
        seconds = timed(partial(gritner.repair, source, folder / "repaired.conll"))
        figures["Repair alone"] = corpora.word_count(whole) / seconds, None
        for system, (speed, f1) in figures.items():
            row = rows.setdefault(system, {"System": system})
            row[f"{title}: words a second"], row[f"{title}: F1"] = round(speed), f1 and round(f1, 1)
            row[f"{title}: ratio"] = round(speed / figures["Pipeline"][0], 1)
    return list(rows.values())


def start_up(folder: Path) -> list[dict[str, object]]:
    (folder / "one.txt").write_text(SENTENCE)
    commands = {
        "Pipeline script": [
            "-c",
            f"from transformers import pipeline; print(pipeline('ner', {MODEL!r})({SENTENCE!r}))",
        ],
        "gritner tag": ["-m", "gritner", "tag", folder / "one.txt", "--model", MODEL],
        "gritner repair": ["-m", "gritner", "repair", folder / "one.txt"],
        "gritner --help": ["-m", "gritner", "--help"],
    }
    runs = {name: min(run_measured(*command) for _ in range(3)) for name, command in commands.items()}
    return [
        {"Command": name, "Seconds": seconds, "Peak MB": round(peak)}
        for name, (seconds, peak) in runs.items()
    ]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--small", required=True, help="a model from train --fast")
    parser.add_argument("--spacy", default="en_core_web_sm", help="spaCy's small English model")
    arguments = parser.parse_args()
    data, command = arguments.data, "python benchmarks/speed.py --small MODEL"
    with tempfile.TemporaryDirectory() as name:
        save(
            "speed",
            "Words a second",
            "Every fifth document of CoNLL-03 test, on all cores, with the ratio to the Hugging Face "
            f"pipeline on {MODEL}. The pipeline runs at whichever batch size of {BATCH_SIZES} is fastest on "
            "a trial. gritner has its model and lexicon built, but has seen no word of the text. Repair "
            "alone is on all documents, and includes opening the lexicon, reading and writing. spaCy 3.8 "
            "runs in one process, as it does by default. It learnt from OntoNotes, whose types are mapped to "
            "CoNLL's, so its F1 is not like for like. The pipeline gets plain sentences, and groups "
            "subwords itself.\n\n![F1 against words a second](speed.png)",
            command,
            throughput(data, Path(name), arguments.small, arguments.spacy),
        )
        save(
            "start_up",
            "One sentence from the command line",
            "The best of three runs, with caches warm.",
            command,
            start_up(Path(name)),
        )


if __name__ == "__main__":
    main()
