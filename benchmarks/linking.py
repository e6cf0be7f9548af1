"""Grouping, linking and dates on historical newspapers, and `link` on a million mentions."""

import json
import random
import re
import resource
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common import options, run_measured, save

import gritner
from gritner import Document
from gritner.linking.authority import Authority
from gritner.linking.linker import link_documents
from gritner.linking.mentions import NO_LINK
from gritner.linking.register import build_register
from gritner.recognition.dates import find_dates

COMMAND = "python benchmarks/linking.py"
SETS = {
    "topres19th": "topres19th-{}-en",
    "hipe2020 English": "hipe2020-{}-en",
    "hipe2020 German": "hipe2020-{}-de",
}


def load(data: Path, name: str, split: str) -> list[Document]:
    return list(gritner.read(data / "hipe2022" / f"HIPE-2022-v2.1-{name.format(split)}.tsv.gz"))


def entities_of(documents: list[Document]) -> list[gritner.Entity]:
    return [entity for document in documents for entity in document.entities]


def linked(
    gold: list[Document], authority: Authority | None = None, earlier: list[Document] | None = None
) -> list[gritner.Entity]:
    documents = [
        replace(one, entities=[replace(entity, ref=None) for entity in one.entities]) for one in gold
    ]
    link_documents(
        documents,
        authority,
        [(one.label, one.text, one.ref) for one in entities_of(earlier or []) if one.ref],
    )
    return entities_of(documents)


def letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1)


def link_scores(gold: list[str], found: list[str]) -> dict[str, object]:
    right = [one for one, other in zip(gold, found, strict=True) if one == other]
    links = len(found) - found.count(NO_LINK)
    return {
        "Accuracy": percent(len(right), len(gold)),
        "Precision": percent(len(right) - right.count(NO_LINK), links),
    }


def linking(data: Path, split: str) -> Iterator[dict[str, object]]:
    """The gold mentions of topres19th's test split, linked to a list of 53,410 places. Accuracy counts no
    link as an answer, which is right only where the labellers gave none. Precision is that of the links.
    The earlier decisions are those of the training split."""
    places = Authority.load(data / "places" / "places_qid.tsv.gz")
    documents, train = (load(data, SETS["topres19th"], one) for one in (split, "train"))
    gold = [entity.ref or NO_LINK for entity in entities_of(documents)]
    by_size = sorted(places.records, key=lambda record: record.population or 0)
    largest = {letters(name): record.ref for record in by_size for name in record.aliases}
    largest |= {letters(record.name): record.ref for record in by_size}
    votes = Counter((letters(entity.text), entity.ref or NO_LINK) for entity in entities_of(train))
    usual = {text: ref for (text, ref), _ in reversed(votes.most_common())}
    for given, table, earlier in (
        ("The list alone", largest, []),
        ("The list and earlier decisions", largest | usual, train),
    ):
        simple = [table.get(letters(entity.text), NO_LINK) for entity in entities_of(documents)]
        yield {
            "Given": given,
            "Method": "The same letters, commonest or largest first",
            **link_scores(gold, simple),
        }
        found = [entity.ref or NO_LINK for entity in linked(documents, places, earlier)]
        yield {"Given": given, "Method": "`link`", **link_scores(gold, found)}


def b_cubed(gold: list[object], found: list[object]) -> tuple[float, float]:
    pairs = Counter(zip(gold, found, strict=True))
    sizes = Counter(gold), Counter(found)
    recall, precision = (
        sum(count**2 / sizes[side][pair[side]] for pair, count in pairs.items()) for side in (0, 1)
    )
    return percent(precision, len(gold)), percent(recall, len(gold))


def grouping(data: Path, split: str) -> Iterator[dict[str, object]]:
    """B-cubed scores over the test splits' gold mentions that have an identifier. Each split is one
    collection, and no authority list is given."""
    for title, name in SETS.items():
        documents = load(data, name, split)
        pairs = zip(entities_of(documents), linked(documents), strict=True)
        scored = [(gold.ref, found) for gold, found in pairs if gold.ref not in (None, NO_LINK)]
        refs = [ref for ref, _ in scored]
        simple = b_cubed(refs, [letters(entity.text) for _, entity in scored])
        ours = b_cubed(refs, [entity.group for _, entity in scored])
        headings = "Same letters: precision", "Same letters: recall", "`link`: precision", "`link`: recall"
        yield {"Set": title, "Mentions": len(refs), **dict(zip(headings, (*simple, *ours), strict=True))}


def dates(data: Path, split: str) -> Iterator[dict[str, object]]:
    """The test splits of hipe2020, by overlap. Its labellers marked only dates that have a year, so a day
    and month alone counts here as not labelled."""
    for title, language in (("English", "en"), ("German", "de"), ("French", "fr")):
        counts: Counter[str] = Counter()
        for document in load(data, f"hipe2020-{{}}-{language}", split):
            gold = [entity for entity in document.entities if entity.label == "time"]
            found = list(find_dates(document.text, language))
            counts.update(gold=len(gold), found=len(found))
            counts["recalled"] += sum(any(a.start < b.end and b.start < a.end for b in found) for a in gold)
            counts["labelled"] += sum(any(a.start < b.end and b.start < a.end for b in gold) for a in found)
        yield {
            "Language": title,
            "`time` mentions": counts["gold"],
            "Of them found, %": percent(counts["recalled"], counts["gold"]),
            "Dates found": counts["found"],
            "Of them labelled, %": percent(counts["labelled"], counts["found"]),
        }


def print_sample(data: Path, split: str) -> None:
    """200 groups of clean CoNLL-03 that have several spellings, for checking."""
    documents = list(gritner.read(data / "conll03" / f"{split}.conll"))
    link_documents(documents)
    entries = [
        one for one in build_register(documents, True) if len({text.lower() for text in one.spellings}) > 1
    ]
    print(f"{len(entries)} groups have several spellings.")
    for entry in random.Random(0).sample(entries, min(200, len(entries))):
        print(entry.label, "; ".join(f"{text} ({count})" for text, count in entry.spellings.most_common()))


def write_collection(data: Path, folder: Path, size: int) -> None:
    rng = random.Random(0)
    titles = [
        document.text
        for document in gritner.read(data / "names" / "dbpedia_titles.txt.gz", lines=True)
        if rng.random() < size / 3e6
    ]
    names = [
        title.title()
        for title in rng.sample([one for one in titles if re.fullmatch("[a-z ]{4,}", one)], size)
    ]
    with (folder / "list.tsv").open("w") as file:
        file.write("id\tname\ttype\tlat\tlon\tpopulation\n")
        for at, name in enumerate(names):
            place = f"LOC\t{rng.uniform(-60, 70):.3f}\t{rng.uniform(-180, 180):.3f}"
            place += f"\t{int(10 ** rng.uniform(2, 6))}"
            file.write(f"Q{at}\t{name}\t{place if at % 2 else 'PER'}\n")
    with (folder / "documents.jsonl").open("w") as file:
        for number in range(size // 20):
            text, entities = "", []
            for _ in range(20):
                at = int(size ** rng.random()) - 1  # Zipf's law.
                name, wrong = names[at], rng.randrange(1, 10 * len(names[at]))
                name = (
                    name[:wrong] + rng.choice("celinrstu") + name[wrong + 1 :] if wrong < len(name) else name
                )
                text += "It was said at the meeting on that day that "
                entities.append(
                    {"start": len(text), "end": len(text) + len(name), "label": "LOC" if at % 2 else "PER"}
                )
                text += f"{name} had not been heard of since. "
            file.write(json.dumps({"id": number, "text": text, "entities": entities}) + "\n")


def scale(data: Path, sizes: list[int]) -> Iterator[dict[str, object]]:
    """`link` from JSONL to JSONL. The list has DBpedia titles, half as people and half as places. Mentions
    are drawn from it by Zipf's law, twenty to a document, and one in ten is misspelt."""
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            write_collection(data, folder := Path(name), size)
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            command = "-m", "gritner", "link", folder / "documents.jsonl", "--authority", folder / "list.tsv"
            _, megabytes = run_measured(*command, "-o", folder / "linked.jsonl")
            busy = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
            groups: dict[bool, set[str | None]] = defaultdict(set)
            for entity in (
                entity for one in gritner.read(folder / "linked.jsonl") for entity in one.entities
            ):
                groups[entity.ref is not None].add(entity.group)
        counts = {"Groups": len(groups[True] | groups[False]), "Linked": len(groups[True])}
        yield {
            "Mentions, and rows": size,
            **counts,
            "Processor seconds": round(busy),
            "Peak MB": round(megabytes),
        }


TABLES = {
    "linking": linking,
    "grouping": grouping,
    "dates": dates,
}  # Each function's docstring is its method.


def save_table(part: str, title: str, described: object, rows: Iterator[dict[str, object]]) -> None:
    name = part if part == "linking" else f"linking_{part}"
    save(name, title, " ".join(str(described.__doc__).split()), f"{COMMAND} {part}", list(rows))


def main() -> None:
    parser = options(__doc__)
    parser.add_argument(
        "parts", nargs="*", default=list(TABLES), help="linking, grouping, dates, sample or scale"
    )
    parser.add_argument("--split", default="test", help="only the test split's results are saved")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part == "sample":
            print_sample(arguments.data, arguments.split)
        elif part == "scale":
            save_table(part, "Linking at scale", scale, scale(arguments.data, arguments.sizes))
        elif arguments.split == "test":
            save_table(part, part.title(), TABLES[part], TABLES[part](arguments.data, "test"))
        else:
            print(*TABLES[part](arguments.data, arguments.split), sep="\n")


if __name__ == "__main__":
    main()
