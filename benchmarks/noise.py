"""How noisy `gritner corrupt` makes CoNLL-03, beside the paper's figures."""

import corpora
from common import options, save

import gritner

# The paper's error rate, tokens intact and entities intact, where it gives them.
PUBLISHED = {
    "typos/0.1": (None, 66.98, 43.16),
    "typos/0.2": (None, 47.36, 20.29),
    "typos/0.3": (None, 35.10, 9.83),
    "ocr/1": (1.81, None, None),
    "ocr/2": (5.37, None, None),
    "ocr/3": (10.84, None, None),
    "ocr/4": (21.23, None, None),
}
BERTSCORE_DOCUMENTS = 30


def main() -> None:
    data = options(__doc__).parse_args().data
    rows = []
    for name, published in PUBLISHED.items():
        splits = ["train", "dev", "test"] if name.startswith("typos") else ["test"]
        noisy, clean = (
            [one for split in splits for one in corpora.load(data, kind, split)] for kind in (name, "clean")
        )
        figures = gritner.describe(noisy, clean)
        row: dict[str, object] = {"Noise": name.replace("/", " ")}
        for title, ours, theirs in zip(
            ["Error rate", "Tokens intact", "Entities intact"], figures.values(), published, strict=True
        ):
            row[title] = f"{ours:.2f}" + (f" ({theirs})" if theirs else "")
        sample = slice(-BERTSCORE_DOCUMENTS, None)
        rows.append(
            row
            | {
                "BERTScore": round(
                    gritner.describe(noisy[sample], clean[sample], bertscore=True)["bertscore"], 1
                )
            }
        )
    save(
        "noise",
        "The noise that corrupt makes",
        "In percent, with the paper's figure in brackets. Typos are on all of CoNLL-03, as in the paper's "
        "table 10, and OCR on its test set, in 90 fonts. The error rate is of characters. BERTScore is on "
        f"the last {BERTSCORE_DOCUMENTS} documents with all-MiniLM-L6-v2; the paper used larger models, so "
        "its scores differ.",
        "python benchmarks/noise.py",
        rows,
    )


if __name__ == "__main__":
    main()
