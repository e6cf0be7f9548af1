"""Fit the network that tells a wrapped line from one that ends an item, and score it on held-out text.

    python scripts/learn_layout.py ../shared/data           # Writes src/gritner/layout.json.
    python scripts/learn_layout.py ../shared/data --score   # Scores that file on the test splits.

Real documents, whose headings, items and paragraphs are known, are set again at many widths and in many
styles. Old newspapers keep their printed lines. The weights hold no text.
"""

import argparse
import bz2
import gzip
import html
import json
import random
import re
import tarfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mwparserfromhell
import numpy as np
from sklearn.neural_network import MLPClassifier

import gritner
from gritner import layout

SURE = 0.85  # A name cut in two is worse than a break missed, which leaves the choice to the tagger.
# What follows a word: the rest of a name, of a sentence, a new sentence, or a new item.
NAME, SENTENCE, EITHER, ITEM = "name", "sentence", "either", "item"
Block = list[tuple[str, str]]  # Each word, and what follows it.
ENDED = re.compile(r"""[.!?…]["'”’)]*$""")


class Text(NamedTuple):
    lines: list[str]
    ends: list[str]  # What follows each line.


def unzipped(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode(errors="replace")


def block_of(words: list[str], in_name: list[bool] | None = None, is_name: bool = False) -> Block:
    """A full stop ends a sentence whatever the layout says, so what follows one does not count."""
    follows = [
        NAME if is_name or (in_name and in_name[at]) else EITHER if ENDED.search(word) else SENTENCE
        for at, word in enumerate(words)
    ]
    follows[-1] = ITEM if is_name or not ENDED.search(words[-1]) else EITHER
    return list(zip(words, follows, strict=True))


def labelled(path: Path, per_document: int = 12) -> Iterator[list[Block]]:
    """A corpus's sentences, in paragraphs. One without a full stop is a heading, a row or a signature."""
    blocks: list[Block] = []
    for document in gritner.read(path):
        inside = {at for one in document.entities for at in range(one.start + 1, one.end)}
        for tokens in filter(None, document.sentences):
            words, in_name = [], []
            for start, end in tokens:
                word = document.text[start:end]
                if words and (re.fullmatch(r"[.,;:!?)%]+|'s|n't", word) or words[-1] in "($"):
                    word = words.pop() + word
                    in_name.pop()
                words.append(word)
                in_name.append(end in inside)
            if blocks and blocks[-1][-1][1] == EITHER and len(blocks[-1]) < 60:
                blocks[-1] += block_of(words, in_name)
                continue
            if len(blocks) == per_document:
                yield blocks
                blocks = []
            blocks.append(block_of(words, in_name))
    yield blocks


def gum(data: Path, held_out: bool) -> Iterator[list[Block]]:
    with tarfile.open(data / "gum/gum.tar.gz") as archive:
        members = sorted((one for one in archive if one.name.endswith(".conllu")), key=lambda one: one.name)
        for number, member in enumerate(members):
            content = archive.extractfile(member).read().decode()
            if (number % 5 == 0) == held_out and "newpar_block = sp" not in content:
                texts = [re.findall("^# text = (.*)", one, re.M) for one in content.split("# newpar\n")]
                yield [block_of(" ".join(one).split()) for one in texts if one]


def wikipedia(data: Path, held_out: bool) -> Iterator[list[Block]]:
    [dump] = (data / "wiki_dumps").glob("enwiki-latest*")
    for number, page in enumerate(
        re.findall("<text[^>]*>(.*?)</text>", bz2.decompress(dump.read_bytes()).decode(), re.S)
    ):
        if (number % 5 == 0) == held_out and len(page) > 2000:
            marked = re.sub(r"(?s)<ref[^>]*/>|<ref.*?</ref>|\{\|.*?\|\}", "", html.unescape(page))
            marked = re.sub(r"\[\[(?:File|Image|Category):.*", "", marked[:6000] + "\n" + marked[-9000:])
            lines = mwparserfromhell.parse(marked).strip_code().splitlines()
            yield [block_of(line.split()) for line in lines if line.strip() and not re.search("[|{}]", line)]


def lists(data: Path, held_out: bool, count: int, rng: random.Random) -> Iterator[list[Block]]:
    """Real names in lists, rows and address blocks."""
    names = {}
    for kind in ("per.freebase_politician", "loc.wikipedia", "loc.freebase_country", "org.wikipedia"):
        lines = unzipped(data / f"names/typed/{kind}.txt.gz").splitlines()
        names[kind] = [one for one in lines[held_out::2] if 2 < len(one.strip()) < 45]
    person, town, country, firm = (lambda one=one: rng.choice(one) for one in names.values())

    def number() -> str:
        return f"{rng.randrange(10 ** rng.randint(1, 5)):,}"

    def word() -> str:
        return rng.choice(firm().split())

    def surname_first() -> str:
        return ", ".join(person().rsplit(" ", 1)[::-1])

    def short_name() -> str:
        return min(person(), person(), person(), key=len)

    def row(*cells):
        separator = rng.choice([" ", " ", ", ", " - ", ": ", "\t"])
        return lambda: separator.join(cell() for cell in cells)

    for _ in range(count):
        name = rng.choice([person, person, short_name, short_name, surname_first, town, country, firm])
        items = rng.choice(
            [
                [name] * rng.randint(2, 12),
                [name] * rng.randint(2, 5),
                [name] * rng.randint(2, 3),
                [rng.choice([word, town, country])] * rng.randint(3, 5),
                [lambda: f"{word()}: {rng.choice([person, town, firm])()}"] * rng.randint(2, 6),
                [row(name, *[number] * rng.randint(1, 4))] * rng.randint(2, 8),
                [row(person, rng.choice([town, country, firm]))] * rng.randint(2, 8),
                [
                    person,
                    *(one for one in (word, firm, row(number, town), town, country) if rng.random() < 0.6),
                ],
                [rng.choice([person, town, country, firm]) for _ in range(rng.randint(2, 6))],
            ]
        )
        bullet = rng.choice(["", "", "", "", "", "- ", "* ", "• ", "{}. ", "{}) "])
        texts = [bullet.format(place) + item() for place, item in enumerate(items, 1)]
        if rng.random() < 0.1:
            texts = [text.upper() for text in texts]
        if rng.random() < 0.15:
            texts.insert(0, " ".join(word() for _ in range(rng.randint(2, 5))))
        elif rng.random() < 0.35:
            lead = " ".join([word(), *(word().lower() for _ in range(rng.randrange(4)))])
            texts.insert(0, lead + rng.choice([":", ":", ",", ""]))
        yield [block_of(text.split(" "), is_name=True) for text in texts if all(text.split(" "))]


def printed(path: Path) -> Iterator[Text]:
    """HIPE's lines. Those that may end an item are not known, and do not count."""
    for part in unzipped(path).split("# hipe2022:document_id")[1:]:
        rows = [row for line in part.split("\n") if len(row := line.split("\t")) == 10]
        text, line = Text([], []), ""
        for row, after in pairwise(rows):
            line += row[0] + " " * ("NoSpaceAfter" not in row[9])
            if "EndOfLine" in row[9]:
                goes_on = after[0][:1].islower() or row[0].islower() or len(line) > 38
                goes_on &= not ENDED.search(row[0]) and "EndOfSentence" not in row[9]
                text.lines.append(line.strip())
                text.ends.append(NAME if after[1].startswith("I-") else SENTENCE if goes_on else EITHER)
                line = ""
        yield text


def set_out(blocks: list[Block], width: int, slack: float, blank: float, rng: random.Random) -> Text:
    """`slack` is how much of the width a line may leave unused, as in proportional type or by hand."""
    text, indent = Text([], []), rng.choice(["", "", "", "", "  "])
    for block in blocks:
        line, room = indent * (len(block) > 15), width * (1 - slack * rng.random())
        for (word, follows), (after, _) in zip(block, [*block[1:], ("", "")], strict=True):
            line += word + " "
            if not after or len(line) + len(after) > room:
                text.lines.append(line.rstrip())
                text.ends.append(follows)
                line, room = "", width * (1 - slack * rng.random())
        if rng.random() < (blank if len(block) > 8 else blank / 5):
            text.lines.append("")
            text.ends.append(EITHER)
    return text


def in_any_style(blocks: list[Block], items: list[list[Block]], rng: random.Random) -> Iterator[Text]:
    """Excerpts of every length, some with a list inside."""
    at = 0
    while at < len(blocks):
        excerpt = blocks[at : (at := at + rng.choice([1, 1, 2, 4, 12]))]
        width = rng.choice([rng.randint(12, 45), rng.randint(35, 80), rng.randint(60, 130), 10_000])
        if rng.random() < 0.35 and width > 40:
            place = rng.choice([0, len(excerpt), rng.randint(0, len(excerpt))])
            excerpt = [*excerpt[:place], *rng.choice(items), *excerpt[place:]]
        width += 40 * (sum(map(len, excerpt)) < 10)  # A heading by itself is seldom wrapped.
        slack = rng.choice([0, 0, 0, 0.1, 0.2, 0.2, 0.6]) * (width > 20)
        yield recased(set_out(excerpt, width, slack, rng.choice([0, 1]), rng), rng)


def typed(block: Block, rng: random.Random) -> Iterator[Text]:
    """A short sentence, or a few words, with a line break in a name wherever that falls."""
    if places := [at for at, (_, follows) in enumerate(block) if follows == NAME]:
        at = rng.choice(places) + 1
        before, after = ([word for word, _ in part] for part in (block[:at], block[at:]))
        before, after = before[-rng.randint(1, 8) :], after[: rng.randint(1, 8)]
        if rng.random() < 0.1:  # A title or an initial is no item's number.
            before = [rng.choice(["Dr.", "Mrs.", "J."]), before[-1]]
        if len(before) + len(after) > 3:
            before[0] = before[0][0].upper() + before[0][1:]
            after[-1] = after[-1].rstrip(".,") + rng.choice([".", ".", ""])
        if any(map(str.islower, before + after)):
            other = " ".join(word for word, _ in block[: rng.randint(1, 4)])
            above, below = [other, ""] * (rng.random() < 0.2), ["", other] * (rng.random() < 0.3)
            lines = [*above, " ".join(before), " ".join(after), *below]
            yield recased(
                Text(lines, [NAME if at == len(above) else EITHER for at in range(len(lines))]), rng
            )


def dense_with_names(blocks: list[Block], items: list[list[Block]], rng: random.Random) -> Iterator[Text]:
    """The prose that looks most like a list: a sentence full of names, or one that runs a list in."""
    for block in blocks:
        stop = next((at for at, (_, follows) in enumerate(block) if follows == EITHER), 0)
        sentence = block[: stop + 1]
        if stop > 4 and rng.random() < 0.3:
            names = [one for one in rng.choice(items)[1:] if all(word.isalpha() for word, _ in one)]
            run = [word for one in names for word in (*one[:-1], (one[-1][0] + ",", SENTENCE))]
            sentence = sentence[: rng.randint(0, 4)] + run + sentence[-rng.randint(1, 4) :]
        if stop > 4 and sum(word[0].isupper() for word, _ in sentence) > len(sentence) / 3:
            for width in (rng.randint(14, 30), rng.randint(30, 50), rng.randint(50, 80)):
                yield recased(set_out([sentence], width, rng.choice([0, 0.2]), 0, rng), rng)


def recased(text: Text, rng: random.Random) -> Text:
    [case] = rng.choices([str, str.lower, str.upper], [88, 9, 3])
    return text._replace(lines=[*map(case, text.lines)])


def counted_ends(text: Text) -> list[int]:
    return [at for at, end in enumerate(text.ends[:-1]) if end != EITHER and text.lines[at + 1].strip()]


def fit(data: Path) -> None:
    rng = random.Random(0)
    corpora = ["conll03/train.conll", "tweebank/train.bio.gz", "germeval2014/NER-de-dev.tsv.gz"]
    corpora += ["uner/en_ewt-ud-dev.iob2.gz"] * 3 + [
        f"uner/{one}-ud-dev.iob2.gz" for one in ("pt_bosque", "sv_talbanken")
    ]
    documents = [*gum(data, False), *wikipedia(data, False)]
    documents += [blocks for name in corpora for blocks in labelled(data / name)]
    items = list(lists(data, False, 24_000, rng))
    texts = [text for blocks in documents * 4 for text in in_any_style(blocks, items, rng)]
    texts += [text for blocks in documents for block in blocks for text in typed(block, rng)]
    texts += [text for blocks in documents for text in dense_with_names(blocks, items, rng)]
    pairs = [block for blocks in items for block in blocks if len(block) == 2]
    texts += [set_out([block], 1, 0, 0, rng) for block in pairs[:600]]  # One name, and not a list of two.
    texts += [recased(set_out(blocks, 10_000, 0, 0, rng), rng) for blocks in items]
    for name in ("hipe2020-train-de", "hipe2020-dev-fr", "hipe2020-dev-en", "topres19th-train-en"):
        texts += printed(data / f"hipe2022/HIPE-2022-v2.1-{name}.tsv.gz")
    rows, kinds = [], []
    for text in texts:
        if ends := counted_ends(text):
            rows.append(layout.evidence(text.lines, ends).astype(np.float32))
            kinds += [text.ends[at] for at in ends]
    print(Counter(kinds))
    weights = [2 if kind == NAME else 1 for kind in kinds]
    network = MLPClassifier((40,), alpha=0.005, batch_size=512, random_state=0, warm_start=True)
    for rate, epochs in ((3e-3, 25), (3e-4, 10)):
        network.set_params(learning_rate_init=rate, max_iter=epochs)
        network.fit(np.concatenate(rows), np.array(kinds) == ITEM, sample_weight=weights)
    bias = network.intercepts_[1][0] - np.log(SURE / (1 - SURE))
    layers = network.coefs_[0], network.intercepts_[0], network.coefs_[1][:, 0], bias
    content = [(np.round(np.asarray(layer, float), 3) + 0.0).tolist() for layer in layers]
    layout.WEIGHTS.write_text(json.dumps(content, separators=(",", ":")) + "\n")


def report(title: str, texts: list[Text]) -> None:
    total, parted = Counter(), Counter()
    for text in texts:
        fresh = set(layout.fresh_lines(text.lines))
        for at in counted_ends(text):
            total[text.ends[at]] += 1
            parted[text.ends[at]] += at + 1 in fresh
    cells = [
        f"{parted[one]:,} of {total[one]:,} ({parted[one] / total[one]:.1%})" if total[one] else ""
        for one in (NAME, SENTENCE, ITEM)
    ]
    print(f"| {title} | {' | '.join(cells)} |")


def score(data: Path, split: str) -> None:
    rng = random.Random(1)
    print("| Text | Names cut | Other sentences cut | Items parted |\n| --- | --- | --- | --- |")
    for name in (
        f"conll03/{split}.conll",
        f"uner/en_ewt-ud-{split}.iob2.gz",
        f"germeval2014/NER-de-{split}.tsv.gz",
    ):
        documents = list(labelled(data / name))
        styles = [(width, slack) for width in (20, 30, 40, 50, 60, 72, 80, 100) for slack in (0, 0.15)]
        report(name, [set_out(one, *style, 0, rng) for one in documents for style in styles])
    for source in (gum, wikipedia):
        documents = list(source(data, True))
        report(
            source.__name__,
            [set_out(one, width, 0, 0, rng) for one in documents for width in (60, 80, 10_000)],
        )
    report("lists", [set_out(one, 10_000, 0, 0, rng) for one in lists(data, True, 1000, rng)])
    for language in ("en", "de", "fr"):
        report(
            f"hipe2020 {language}",
            list(printed(data / f"hipe2022/HIPE-2022-v2.1-hipe2020-{split}-{language}.tsv.gz")),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", nargs="?", const="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    score(arguments.data, arguments.score) if arguments.score else fit(arguments.data)
