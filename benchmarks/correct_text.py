"""Text that needs no repair, from several fields and languages."""

import gzip
import random
import re
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# Each file of tokens, and the column that holds them.
TOKENISED = {
    "news": ("conll03/train.conll", 0),
    "medicine": ("bc5cdr/train.tsv.gz", 0),
    "medicine, dev": ("bc5cdr/devel.tsv.gz", 0),
    "medicine, test": ("bc5cdr/test.tsv.gz", 0),
    "tweets": ("wnut17/train.conll", 0),
    "web": ("uner/en_ewt-ud-dev.iob2.gz", 1),
    "queries": ("multiconer2/en-train10.conll.gz", 0),
    "de": ("germeval2014/NER-de-dev.tsv.gz", 1),
    "de, test": ("germeval2014/NER-de-test.tsv.gz", 1),
    "pt": ("uner/pt_bosque-ud-train.iob2.gz", 1),
    "sv": ("uner/sv_talbanken-ud-train.iob2.gz", 1),
    "sv, test": ("uner/sv_talbanken-ud-test.iob2.gz", 1),
    **{f"{code}, test": (f"wikineural/{code}/test.conllu.gz", 1) for code in ("es", "it", "nl", "pt")},
}
NAME_LISTS = {
    "family names": "per.freebase_family_name",
    "athletes": "per.freebase_pro_athlete",
    "politicians": "per.freebase_politician",
    "places": "loc.wikipedia",
    "organisations": "org.wikipedia",
    "brands": "product.freebase_brand",
    "products": "product.freebase_consumer_product",
}


def text_of(path: Path) -> str:
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def token_rows(path: Path) -> Iterator[list[list[str]]]:
    for block in re.split(r"\n\s*\n", text_of(path)):
        rows = [
            line.split() for line in block.splitlines() if not line.startswith(("# ", "#\t", "-DOCSTART-"))
        ]
        if rows := [row for row in rows if len(row) > 1]:
            yield rows


@cache
def sentences(data: Path, corpus: str) -> list[str]:
    """With a space between all tokens."""
    path, column = TOKENISED[corpus]
    return [" ".join(row[column] for row in rows) for rows in token_rows(data / path)]


def untokenised(sentence: str) -> str:
    sentence = re.sub(r" (?=[.,;:?!)%]|'s\b|n't)|(?<=[(]) ", "", sentence)
    return re.sub(r"(?<=[^\W\d]) ([-'’]) (?=\w)|(?<=\w)(['’]) (?=\w)", r"\1\2", sentence)


def names(data: Path, kind: str, count: int, part: str) -> list[str]:
    """`part` is fit, dev or test. No name is in two parts."""
    if kind == "chemicals":
        path = TOKENISED[
            "medicine" if part == "fit" else "medicine, dev" if part == "dev" else "medicine, test"
        ][0]
        rows = (row for block in token_rows(data / path) for row in block)
        listed = {
            row[0] for row in rows if row[-1].endswith("Chemical") and len(row[0]) > 4 and row[0].isalpha()
        }
    else:
        lines = text_of(data / "names" / "typed" / f"{NAME_LISTS[kind]}.txt.gz").splitlines()
        listed = {line.title() if line.islower() else line for line in lines if len(line.split()) < 4}
    shares = {"fit": (0, 1), "dev": (2,), "test": (3, 4)}[part]
    own = sorted(one for one in listed if "(" not in one and zlib.crc32(one.lower().encode()) % 5 in shares)
    return random.Random(0).sample(own, min(count, len(own)))
