"""What `index --adapt` gains, when it is given only the noisy training text of the same collection."""

import tempfile
from pathlib import Path

import corpora
from common import options, save

import gritner

SETS = {"Typos 0.2": "typos/0.2"}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for title, name in SETS.items():
            gritner.write(corpora.load(arguments.data, name, "train"), noisy := Path(folder, "noisy.conll"))
            gritner.index([], kb := Path(folder, "kb"), adapt=noisy)
            gold, tagger = corpora.load(arguments.data, name, arguments.split), gritner.load(kb=kb)
            rows.append(
                {"Text": title, "Repair, adapted": round(gritner.score(gold, tagger.pipe(gold))["f1"], 2)}
            )
    save(
        "accuracy_adapted",
        "F1 after adapting to the collection",
        "As the Repair columns above, after index --adapt on the noisy training text, without labels or "
        "clean text.",
        "python benchmarks/adaptation.py",
        rows,
    )


if __name__ == "__main__":
    main()
