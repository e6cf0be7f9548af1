"""F1 of dslim/bert-base-NER with no training: alone, behind spelling correctors, and with repair."""

import json
import tempfile
from pathlib import Path

import corpora
import numpy as np
import spelling
from common import options, save
from field_sets import calibration_error

import gritner
from gritner import Document
from gritner.model.source import NEWS_MODEL as MODEL

TYPED = {
    "CoNLL-03, clean": "clean",
    "Typos 0.1": "typos/0.1",
    "Typos 0.2": "typos/0.2",
    "Typos 0.3": "typos/0.3",
    "Human misspellings (nat2021/typos)": "nat2021/typos",
    "WNUT-17, clean": "wnut",
}
SCANNED = {
    **{f"nat2021/{name}": f"nat2021/{name}" for name in ("tess3_01", "tess4_01", "tess4_02")},
    "HIPE hipe2020, English": "hipe",
}
SPELLERS = {"SymSpell": spelling.symspell, "Hunspell": spelling.hunspell}


def behind_speller(speller, tagger, documents: list[Document]) -> list[Document]:
    """Each token that is all letters is corrected, and the entities are put back on the tokens as given."""
    sentences = [[one.token_texts(tokens) for tokens in one.sentences] for one in documents]
    words = {word for own in sentences for sentence in own for word in sentence if word.isalpha()}
    corrections = speller(sorted(words))
    corrected = [
        Document.from_tokens([corrections.get(word, word) for word in sentence] for sentence in own)
        for own in sentences
    ]
    results = []
    for given, found in zip(documents, tagger.pipe(corrected), strict=True):
        pairs = [
            pair
            for own in zip(found.sentences, given.sentences, strict=True)
            for pair in zip(*own, strict=True)
        ]
        starts, ends = {new.start: old.start for new, old in pairs}, {new.end: old.end for new, old in pairs}
        entities = [
            given.entity(starts[one.start], ends[one.end], one.label, confidence=one.confidence)
            for one in found.entities
        ]
        results.append(Document(given.text, entities=entities))
    return results


def measure(gold: list[Document], found: list[Document], label_map: dict) -> dict[str, float]:
    truth = {
        (n, one.start, one.end, label_map.get(one.label, one.label))
        for n, doc in enumerate(gold)
        for one in doc.entities
    }
    entities = [
        (n, one) for n, doc in enumerate(found) for one in doc.entities if label_map.get(one.label, 1)
    ]
    right = np.array([(n, one.start, one.end, one.label) in truth for n, one in entities])
    confidence = np.array([one.confidence for _, one in entities])
    return {
        "f1": gritner.score(gold, found, label_map=label_map)["f1"],
        "calibration": calibration_error(confidence, right),
        "changed": 100 * np.mean([one.normalized != " ".join(one.text.split()) for _, one in entities]),
    }


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--kb", type=Path, required=True, help="built by benchmarks/indexing.py")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, help="a folder in which finished cells are kept")
    arguments = parser.parse_args()
    folder = arguments.resume or Path(tempfile.mkdtemp())
    folder.mkdir(exist_ok=True)
    systems = {
        "No repair": {"repair": False},
        **{name: {"repair": False} for name in SPELLERS},
        "Repair, sentence scope": {"scope": "sentence"},
        "Repair": {},
        "Repair with --kb": {"kb": arguments.kb},
    }

    def cell(system: str, name: str) -> dict[str, float]:
        path = folder / f"{system} {name} {arguments.split} {arguments.seed}.json".replace("/", "-")
        if not path.exists():
            gold, tagger = (
                corpora.load(arguments.data, name, arguments.split, arguments.seed),
                gritner.load(MODEL, **systems[system]),
            )
            found = (
                behind_speller(SPELLERS[system], tagger, gold)
                if system in SPELLERS
                else list(tagger.pipe(gold))
            )
            path.write_text(json.dumps(measure(gold, found, corpora.LABEL_MAPS.get(name, {}))))
            print(system, name, path.read_text(), flush=True)
        return json.loads(path.read_text())

    def row(title: str, name: str, shown: list[str]) -> dict[str, object]:
        is_main = name == "clean" or name.startswith("typos")
        f1 = {system: cell(system, name)["f1"] for system in shown if is_main or system in main_systems}
        lost = cell("No repair", "clean")["f1"] - f1["No repair"]
        share = round(100 * (f1["Repair"] - f1["No repair"]) / lost) if "/" in name else None
        figures = {system: round(f1[system], 2) if system in f1 else None for system in shown}
        return {"Text": title, **figures, "Loss won back by repair, %": share}

    main_systems = ["No repair", "Repair"]
    for name in [*TYPED.values(), *SCANNED.values()]:  # The slow baselines come last.
        row(name, name, main_systems)
    command = "python benchmarks/accuracy.py --kb KB"
    setting = f"Entity F1 on whole {arguments.split} sets. The setting is no training: {MODEL} as published."
    save(
        "accuracy_scanned",
        "F1 on OCR text",
        f"{setting} nat2021 is CoNLL-03 with Tesseract's errors, with CoNLL's document marks restored; its "
        "loss is measured from clean text. HIPE is scored on people, places and organisations alone, so it "
        "is not comparable with the shared task's figures.",
        command,
        [row(title, name, main_systems) for title, name in SCANNED.items()],
    )
    save(
        "confidence",
        "Confidence and repaired names",
        f"{MODEL} behind repair. Expected calibration error is over the entities found, in ten equal bins "
        "of confidence.",
        command,
        [
            {
                "Text": title,
                "Expected calibration error": round(cell("Repair", name)["calibration"], 3),
                "Entities whose normalized form differs, %": round(cell("Repair", name)["changed"], 2),
            }
            for title, name in TYPED.items()
        ],
    )
    save(
        "accuracy_typed",
        "F1 on typed text",
        f"{setting} Typos are the paper's, with seed {arguments.seed}. SymSpell and Hunspell replace each "
        "word of letters by their first suggestion. Every column but one uses the rest of the document; "
        "sentence scope is the paper's setting. The knowledge base is data/wikipedia with "
        "data/names/typed. WNUT-17 is scored on people, places, and corporations or groups as ORG. For "
        "comparison, XLM-RoBERTa-large trained on the noise has a published 88.8, 84.4 and 79.5 at the "
        "three levels, which were not re-run here.",
        command,
        [row(title, name, list(systems)) for title, name in TYPED.items()],
    )


if __name__ == "__main__":
    main()
