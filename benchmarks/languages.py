"""How often the language of a sentence, and of a document, is detected rightly."""

import random
from pathlib import Path

from common import options, save

import gritner
from gritner.language_id import PRIOR_ODDS, detected_language
from gritner.noise.typos import with_typos
from gritner.segment import sentences_of

HIPE = "hipe2022/HIPE-2022-v2.1-{}-{{}}-{}.tsv.gz"
SETS = {
    "English mail, reviews and forums": ("en", "uner/en_ewt-ud-{}.iob2.gz"),
    "English news": ("en", "conll03/{}.conll"),
    "English tweets": ("en", "wnut17/{}.conll"),
    "Old newspapers, English": ("en", HIPE.format("hipe2020", "en")),
    "Old newspapers, German": ("de", HIPE.format("hipe2020", "de")),
    "Old newspapers, French": ("fr", HIPE.format("hipe2020", "fr")),
    "Old newspapers, Finnish": ("fi", HIPE.format("newseye", "fi")),
    "Portuguese news": ("pt", "uner/pt_bosque-ud-{}.iob2.gz"),
    "Swedish prose": ("sv", "uner/sv_talbanken-ud-{}.iob2.gz"),
    "Estonian news": ("et", "noisyner/clean/{}.tsv"),
}
SENTENCES = 1000


def row(name: str, language: str, path: Path, odds: float) -> dict[str, object]:
    documents = list(gritner.read(path, ignore_labels=True))
    sentences = [
        " ".join(one.token_texts(tokens)) for one in documents for tokens in sentences_of(one) if tokens
    ]
    rng = random.Random(0)
    sentences = rng.sample(sentences, min(SENTENCES, len(sentences)))
    kinds = {
        "Documents": [document.text for document in documents],
        "Sentences": sentences,
        "Sentences, typos 0.2": [with_typos(gritner.Document(one), 0.2, rng).text for one in sentences],
        "First six words, lower case": [" ".join(one.lower().split()[:6]) for one in sentences],
    }
    found = {kind: [detected_language(text, odds=odds) for text in texts] for kind, texts in kinds.items()}
    return {"Text": name} | {
        kind: round(100 * one.count(language) / len(one), 1) for kind, one in found.items()
    }


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument(
        "--dev", type=float, metavar="ODDS", help="try these odds on dev data, and save nothing"
    )
    given = parser.parse_args()
    split, odds = ("dev", given.dev) if given.dev else ("test", PRIOR_ODDS)
    rows = [row(name, code, given.data / path.format(split), odds) for name, (code, path) in SETS.items()]
    if given.dev:
        print(*rows, sep="\n")
    else:
        method = (
            "The percentage of texts whose language is detected rightly, on test sets: every document, and "
            f"up to {SENTENCES:,} random sentences. Where the text does not make another language clear, it "
            "counts as English."
        )
        save("languages", "Detecting the language", method, "python benchmarks/languages.py", rows)
