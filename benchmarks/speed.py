"""Words a second and start-up time, beside the Hugging Face pipeline on the same model."""

import tempfile
from functools import partial
from pathlib import Path

import corpora
from common import options, run_measured, save, timed
from transformers import pipeline

import gritner

MODEL = "dslim/bert-base-NER"
BATCH_SIZES = (1, 4, 8, 32)
SENTENCE = "Angela Merkle met Barak Obsma in Berlim."


def throughput(data: Path, folder: Path) -> list[dict[str, object]]:
    peer = pipeline("token-classification", MODEL, aggregation_strategy="first")
    peer(SENTENCE)
    columns = {}
    for title, name in [("Clean", "clean"), ("Typos 0.2", "typos/0.2")]:
        documents = corpora.load(data, name, "test")[::5]
        words, sentences = corpora.word_count(documents), corpora.sentences_of(documents)
        speeds = {}
        for order, arrange in [
            ("Pipeline", list),
            ("Pipeline, sorted by length", lambda texts: sorted(texts, key=len)),
        ]:
            trial = arrange(sentences[::12])
            _, best = min((timed(partial(peer, trial, batch_size=size)), size) for size in BATCH_SIZES)
            sample = arrange(sentences)
            seconds = timed(partial(peer, sample, batch_size=best))
            speeds[order] = sum(len(text.split()) for text in sample) / seconds
        for system, settings, texts in [
            ("gritner", {}, documents),
            ("gritner, each sentence a text", {}, sentences),
            ("gritner --no-repair", {"repair": False}, documents),
        ]:
            tagger = gritner.load(**settings)  # A new one has seen no word.
            list(tagger.pipe([SENTENCE] * 300))
            speeds[system] = words / timed(lambda tagger=tagger, texts=texts: list(tagger.pipe(texts)))
        whole = corpora.load(data, name, "test")
        gritner.write(whole, source := folder / "noisy.conll")
        speeds["Repair alone"] = corpora.word_count(whole) / timed(
            lambda source=source: gritner.repair(source, folder / "repaired.conll")
        )
        columns[title] = speeds
    return [
        {"System": system}
        | {
            title: f"{speeds[system]:,.0f} ({speeds[system] / speeds['Pipeline']:.1f}x)"
            for title, speeds in columns.items()
        }
        for system in columns["Clean"]
    ]


def start_up(folder: Path) -> list[dict[str, object]]:
    (folder / "one.txt").write_text(SENTENCE)
    commands = {
        "Pipeline script": [
            "-c",
            f"from transformers import pipeline; print(pipeline('ner', {MODEL!r})({SENTENCE!r}))",
        ],
        "gritner tag": ["-m", "gritner", "tag", folder / "one.txt"],
        "gritner repair": ["-m", "gritner", "repair", folder / "one.txt"],
        "gritner --help": ["-m", "gritner", "--help"],
    }
    runs = {name: min(run_measured(*command) for _ in range(3)) for name, command in commands.items()}
    return [
        {"Command": name, "Seconds": seconds, "Peak MB": round(peak)}
        for name, (seconds, peak) in runs.items()
    ]


def main() -> None:
    data, command = options(__doc__).parse_args().data, "python benchmarks/speed.py"
    with tempfile.TemporaryDirectory() as name:
        save(
            "speed",
            "Words a second",
            "Every fifth document of CoNLL-03 test, on all cores, with the ratio to the Hugging Face "
            f"pipeline on {MODEL}. The pipeline runs at whichever batch size of {BATCH_SIZES} is fastest on "
            "a trial. gritner has its model and lexicon built, but has seen no word of the text. Repair "
            "alone is on all documents, and includes opening the lexicon, reading and writing.",
            command,
            throughput(data, Path(name)),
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
