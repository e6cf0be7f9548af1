"""The default model with no options, on whole test sets of many fields, beside other taggers."""

import json
import tempfile
from functools import cache
from pathlib import Path
from statistics import mean

import spacy
from common import options, save
from field_sets import Field, fields, measured, wikipedia_fields
from peers import spacy_tagged

import gritner
from gritner.model.source import NEWS_MODEL

SPACY_MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}  # Otherwise LANGUAGE_core_news_md.
WIKIPEDIA_SENTENCES = 400
BESIDE_THE_MEAN = ("Web, typos", "Web, names", "WikiNEuRal")


def tagged(system: str, field: Field) -> list[gritner.Document]:
    if system == "spaCy":
        return list(spacy_tagged(_spacy(field.language), field.documents))
    return list(_ours(None if system == "gritner" else system).pipe(field.documents))


_ours = cache(gritner.load)


@cache
def _spacy(language: str) -> spacy.Language:
    return spacy.load(SPACY_MODELS.get(language, f"{language}_core_news_md"), enable=["tok2vec", "ner"])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--resume", type=Path, help="a folder in which finished cells are kept")
    parser.add_argument("--only", help="score this system, and save no table")
    arguments = parser.parse_args()
    folder = arguments.resume or Path(tempfile.mkdtemp())
    folder.mkdir(exist_ok=True)
    sets = fields(arguments.data, "test") | wikipedia_fields(arguments.data, WIKIPEDIA_SENTENCES)
    systems = [arguments.only] if arguments.only else ["gritner", NEWS_MODEL, "spaCy"]

    def cell(system: str, name: str) -> list[float]:
        path = folder / f"{system} {name}.json".replace("/", "-")
        if not path.exists():
            path.write_text(json.dumps(measured(sets[name], tagged(system, sets[name]))))
            print(system, name, path.read_text(), flush=True)
        return json.loads(path.read_text())

    f1 = {name: {system: cell(system, name)[0] for system in systems} for name in sets}
    if arguments.only:
        return
    nine = [name for name in sets if not name.startswith(BESIDE_THE_MEAN)]
    f1["Mean of these nine"] = {system: mean(f1[name][system] for name in nine) for system in systems}
    rows = [
        {"Test set": name}
        | {system: round(figure, 1) for system, figure in f1[name].items()}
        | {"gritner's calibration error": round(cell("gritner", name)[1], 3) if name in sets else None}
        for name in dict.fromkeys([*nine, "Mean of these nine", *sets])
    ]
    save(
        "fields",
        "F1 of the default model in many fields",
        f"F1 on people, places and organisations, with no options. {NEWS_MODEL} runs behind repair. "
        "spaCy 3.8 is told the language and given the set's tokens and sentences; it runs its small model "
        "for English and German, and its medium one for the other languages. Web is Universal NER's English "
        "mail, reviews and forums. A tweet, or a sentence of GermEval or WikiNEuRal, is a document. HIPE is "
        "hipe2020's old newspapers, scored by overlap because its names include titles. All are whole test "
        f"sets, except that WikiNEuRal, whose labels are automatic, gives {WIKIPEDIA_SENTENCES} sentences. "
        "spaCy's models beyond English and Dutch learnt from WikiNER, as ours did. Ours also learnt from "
        "other parts of the web text, WNUT-17 and GermEval, and from nothing of the rest. Calibration error "
        "is the expected one, over the entities found, in ten equal bins of confidence.",
        "python benchmarks/fields.py",
        rows,
    )


if __name__ == "__main__":
    main()
