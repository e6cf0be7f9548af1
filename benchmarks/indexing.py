"""Building and opening a knowledge base of Wikipedia text and name lists."""

import json
import tempfile
from pathlib import Path

from common import options, run_measured, save, timed

import gritner

SENTENCE = "Angela Merkle met Barak Obsma in Berlim."


def megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--kb", type=Path, required=True, help="where to leave the whole knowledge base")
    arguments = parser.parse_args()
    articles, names = arguments.data / "wikipedia", arguments.data / "names" / "typed"
    gritner.load()(SENTENCE)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        gritner.write(list(gritner.read(articles))[::10], tenth := Path(folder, "tenth.jsonl"))
        for title, inputs in [
            ("A tenth of the articles", [tenth]),
            ("All, with the name lists", [articles, "--names", names]),
        ]:
            seconds, peak = run_measured("-m", "gritner", "index", *inputs, "-o", arguments.kb)
            for_repair = timed(lambda: gritner.load(kb=arguments.kb)) - timed(gritner.load)
            rows.append(
                {
                    "Text": title,
                    "Sentences": json.loads((arguments.kb / "gritner.json").read_bytes())["sentences"],
                    "Seconds": round(seconds),
                    "Peak MB": round(peak),
                    "Disk MB": megabytes(arguments.kb),
                    "Of which BM25": megabytes(arguments.kb / "bm25"),
                    "Of which lexicon": megabytes(arguments.kb / "lexicon"),
                    "Seconds to open and search once": round(
                        timed(lambda: gritner.search(arguments.kb, SENTENCE)), 2
                    ),
                    "Seconds added to loading a tagger": round(max(for_repair, 0), 2),
                }
            )
    save(
        "indexing",
        "Building a knowledge base",
        "data/wikipedia has 34 million words, and data/names/typed 1.2 million names. No dense index is "
        "built.",
        "python benchmarks/indexing.py --kb KB",
        rows,
    )


if __name__ == "__main__":
    main()
