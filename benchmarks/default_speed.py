"""The default model's speed and memory from the command line, beside those of dslim/bert-base-NER."""

import tempfile
from pathlib import Path

import corpora
from common import options, run_measured, save
from field_sets import fields

import gritner
from gritner.model.source import NEWS_MODEL
from gritner.parallel import batched

WORDS = 10_000
TEXTS = {"News": "CoNLL-03", "Mail and reviews": "Web", "Tweets": "Tweebank", "German OCR": "HIPE, de"}
SENTENCE = "Angela Merkle met Barak Obsma in Berlim."


def main() -> None:
    sets, rows = fields(options(__doc__).parse_args().data, "test"), []
    with tempfile.TemporaryDirectory() as name:
        path, texts = Path(name, "texts.jsonl"), {"One sentence": [gritner.Document(SENTENCE)]}
        for title, field in TEXTS.items():
            some = next(batched(sets[field].documents, WORDS, lambda one: corpora.word_count([one])))
            texts[title] = [gritner.Document(one.text) for one in some]
        for title, documents in texts.items():
            gritner.write(documents, path)
            rows.append({"Text": title, "Words": sum(len(one.text.split()) for one in documents)})
            for system, given in {"Default": [], NEWS_MODEL: ["--model", NEWS_MODEL]}.items():
                runs = range(3 if title == "One sentence" else 1)  # The first also warms the caches.
                seconds, peak = min(run_measured("-m", "gritner", "tag", path, *given) for _ in runs)
                rows[-1] |= {f"{system}: seconds": round(seconds, 1), f"{system}: peak MB": round(peak)}
    save(
        "default_speed",
        "Speed and memory of the default model",
        "One `gritner tag` of raw text from the test sets, on all cores, with start-up, language detection "
        "and repair included. The caches were warm. The single sentence is the best of three runs.",
        "python benchmarks/default_speed.py",
        rows,
    )


if __name__ == "__main__":
    main()
