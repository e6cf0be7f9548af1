"""The cost of reading files, beside that of tagging them: python benchmarks/documents.py FOLDER..."""

import logging
import sys
import time
from dataclasses import replace

import gritner
from gritner.document import Document
from gritner.model.source import NEWS_MODEL

SAMPLES, SAMPLE_CHARACTERS = 20, 2000


def opening(document: Document) -> Document:
    sentences = document.sentences and [one for one in document.sentences if one[-1].end <= SAMPLE_CHARACTERS]
    breaks = [one for one in document.breaks if one < SAMPLE_CHARACTERS]
    text = document.text[:SAMPLE_CHARACTERS]
    return replace(document, text=text, sentences=sentences, breaks=breaks, entities=[], words=[])


def main() -> None:
    logging.getLogger("gritner").setLevel(logging.ERROR)
    tagger = gritner.load(NEWS_MODEL, threads=1)
    tagger("Angela Merkel flew to Lodnon.")
    print("Folder, documents, µs a character for reading, the same for tagging, reading's share")
    for folder in sys.argv[1:]:
        for _ in range(2):  # The first round imports the libraries.
            started = time.process_time()
            documents = list(gritner.read(folder, on_error=lambda error: None))
            reading = (time.process_time() - started) / sum(len(one.text) for one in documents)
        samples = [opening(one) for one in documents[:: max(len(documents) // SAMPLES, 1)]]
        started = time.process_time()
        tagged = sum(len(one.text) for one in tagger.pipe(samples))
        tagging = (time.process_time() - started) / tagged
        print(
            f"{folder}, {len(documents)}, {reading * 1e6:.1f}, {tagging * 1e6:.0f}, {reading / tagging:.1%}"
        )


if __name__ == "__main__":
    main()
