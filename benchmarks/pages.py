"""The cost of reading pages, beside that of tagging them."""

import time
from collections.abc import Callable
from pathlib import Path

from common import hardware, options

import gritner
from gritner.model.source import NEWS_MODEL
from gritner.tagger import Tagger

SAMPLES = {"METS, from its archive": "mets-alto-issue.tar.gz", "PDF, with tables": "pdf-text-layer.pdf"}
TAGGED_DOCUMENTS = 6


def microseconds(work: Callable[[], list[gritner.Document]]) -> float:
    """For each word, once everything has been imported and loaded."""
    work()
    started = time.process_time()
    words = sum(len(document.words) for document in work())
    return (time.process_time() - started) / words * 1e6


def measured(name: str, path: Path, tagger: Tagger) -> dict[str, object]:
    documents = list(gritner.read(path))[:TAGGED_DOCUMENTS]
    reading = microseconds(lambda: list(gritner.read(path)))
    tagging = microseconds(lambda: list(tagger.pipe(documents)))
    return {
        "File": name,
        "Reading, µs a word": round(reading),
        "Share of tagging's time, %": round(100 * reading / tagging, 1),
    }


def main() -> None:
    samples, tagger = (
        options(__doc__).parse_args().data.parent / "samples",
        gritner.load(NEWS_MODEL, threads=1),
    )
    print(f"Processor time on one thread, with {NEWS_MODEL} and no OCR: {hardware()}")
    for name, file in SAMPLES.items():
        print(measured(name, samples / file, tagger))


if __name__ == "__main__":
    main()
