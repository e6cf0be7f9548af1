"""Unlabelled text for the teacher to label. Each licence allows commercial use.

Every reader yields plain texts in a fixed, shuffled order, so the first `words` words are a fair sample.
"""

import bz2
import csv
import html
import json
import random
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from sources import BY, BY_SA, GUM, LITBANK, WIKINER, Source


class Text(NamedTuple):
    name: str
    source: Source
    language: str
    is_printed: bool  # Old print or OCR.
    words: int  # How many to take.
    read: Callable[[Source, Path], Iterator[str]]


def _shuffled(items: Iterable[str]) -> Iterator[str]:
    distinct = list(dict.fromkeys(item.strip() for item in items if item.strip()))
    random.Random(0).shuffle(distinct)
    return iter(distinct)


def _content(source: Source, work: Path, path: str) -> str:
    return source.file(work, path).read_text(encoding="utf-8", errors="replace")


def _passages(lines: Iterable[str], words: int = 60) -> Iterator[str]:
    """Joins neighbouring lines until they have that many words."""
    passage: list[str] = []
    for line in lines:
        passage += line.split()
        if len(passage) >= words:
            yield " ".join(passage)
            passage = []
    if passage:
        yield " ".join(passage)


def _untokenised(tokens: Iterable[str]) -> str:
    text = re.sub(r'" ([^"]*?) "', r'"\1"', " ".join(tokens))
    text = re.sub(r" ([,.;:!?%)\]]|['’](?:s|m|d|re|ve|ll)\b|n['’]t\b)", r"\1", text)
    return re.sub(r"([(\[$]) ", r"\1", text)


def _tweets(source: Source, work: Path) -> Iterator[str]:
    for part in ("train", "val"):
        for line in _shuffled(_content(source, work, f"datasets/sentiment/{part}_text.txt").split("\n")):
            if line[0] == line[-1] == '"':
                line = line[1:-1].replace('""', '"')
            line = re.sub(r"\\u([0-9a-c][0-9a-f]{3})", lambda match: chr(int(match[1], 16)), line)
            line = html.unescape(re.sub(r'\\+"+', '"', re.sub(r"^(@user\s+)+", "", line))).strip()
            if line and "@user" not in line:  # A masked name.
                yield line


def _irc(source: Source, work: Path) -> Iterator[str]:
    names = [name for name in source.names_in(work, "data/train") if name.endswith(".raw.txt")]
    logs = "\n".join(_content(source, work, f"data/train/{name}") for name in names)
    messages = re.findall(r"^\[\d\d:\d\d\] <(?!ubot|FloodBot)[^>]+> (.+)", logs, re.MULTILINE)
    return _shuffled(message for message in messages if len(message.split()) >= 5)


def _topical_chat(source: Source, work: Path) -> Iterator[str]:
    parts = [
        json.loads(_content(source, work, f"conversations/valid_{one}.json")) for one in ("freq", "rare")
    ]
    return _shuffled(turn["message"] for part in parts for chat in part.values() for turn in chat["content"])


def _masc(genres: set[str], source: Source, work: Path) -> Iterator[str]:
    passages: list[str] = []
    with zipfile.ZipFile(source.file(work, "packages/corpora/masc_tagged.zip")) as archive:
        for entry in archive.read("masc_tagged/categories.txt").decode().splitlines():
            name, genre = entry.rsplit(maxsplit=1)
            if genre not in genres or f"masc_tagged/{name}" not in archive.namelist():
                continue
            tagged = archive.read(f"masc_tagged/{name}").decode(errors="replace").splitlines()
            lines = [_untokenised(token.rpartition("_")[0] for token in line.split()) for line in tagged]
            lines = [re.sub(r"(?<=\w-) (?=\w)", "", line) for line in lines if not re.search("[=<>]", line)]
            passages += lines if genre == "twitter" else _passages(lines, 40)
    return _shuffled(passages)


def _wikinews(source: Source, work: Path) -> Iterator[str]:
    lines: list[str] = []
    for year in (2019, 2020):
        with source.file(work, f"data/wikinews_{year}.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                lines += [row["title"], *row["text"].splitlines()]
    plain = (re.sub(r"^\s*\(\((.+?)\)\)\s*", r"\1: ", line) for line in lines)  # Speakers in interviews.
    return _shuffled(line for line in plain if len(line.split()) >= 5 and "{" not in line)


def _older_wikinews(source: Source, work: Path) -> Iterator[str]:
    articles = map(json.loads, _content(source, work, "entity-saliency/saliency-dataset.json").splitlines())
    fields = (html.unescape(field.get("value", "")) for article in articles for field in article["document"])
    return _shuffled(
        field for field in fields if len(field.split()) >= 5 and not re.search(r"]]|[{}|<]", field)
    )


def _klexikon(side: str, source: Source, work: Path) -> Iterator[str]:
    """Only the first paragraphs of each article, so that there are many subjects."""
    folder, paragraphs = f"data/splits/train/{side}", []
    for name in source.names_in(work, folder)[::2]:
        if not name.startswith('"'):  # Git quotes the names that are not ASCII.
            blocks = _content(source, work, f"{folder}/{name}").split("\n\n")
            kept = [" ".join(block.split()) for block in blocks if "=" not in block]
            paragraphs += [block for block in kept if 15 <= len(block.split()) <= 250][:8]
    return _shuffled(re.sub(r" \(\W*\)", "", paragraph) for paragraph in paragraphs)


def _piaf(source: Source, work: Path) -> Iterator[str]:
    articles = json.loads(_content(source, work, "piaf-v1.0.json"))["data"]
    return _shuffled(paragraph["context"] for article in articles for paragraph in article["paragraphs"])


def _wikiner(language: str, source: Source, work: Path) -> Iterator[str]:
    path = source.file(work, f"input/Wikiner/aij-wikiner-{language}-wp3.bz2")
    with bz2.open(path, "rt", encoding="utf-8", errors="replace") as file:
        for line in _shuffled(file):
            text = _untokenised(token.partition("|")[0] for token in line.split()).replace(" -- ", " – ")
            yield re.sub(r"(?<=\w) ?' (?=\w)", "'", text) if language in ("fr", "it") else text


def _treebank(prefix: str, source: Source, work: Path) -> Iterator[str]:
    content = _content(source, work, f"{prefix}-ud-train.conllu")
    return _shuffled(re.findall(r"^# text = (.+)", content, re.MULTILINE))


def _front_pages(source: Source, work: Path) -> Iterator[str]:
    """One page of each day, without the passages where the OCR is mostly noise."""
    passages: list[str] = []
    for day in source.names_in(work, "dates"):
        name = random.Random(day).choice(source.names_in(work, f"dates/{day}"))
        passages += _passages(_content(source, work, f"dates/{day}/{name}").splitlines())
    return _shuffled(
        one for one in passages if len(re.findall(r"\b[A-Za-z][a-z]{2,}\b", one)) > 0.6 * len(one.split())
    )


def _reichsanzeiger(source: Source, work: Path) -> Iterator[str]:
    folder, passages = "data/reichsanzeiger-1820-1939_with-TableRegion/GT-PAGE", []
    for name in source.names_in(work, folder):
        for region in ElementTree.parse(source.file(work, f"{folder}/{name}")).iterfind(".//{*}TextRegion"):
            lines = region.iterfind("{*}TextLine/{*}TextEquiv/{*}Unicode")
            text = re.sub(r"[⸗¬-]\n(?=[a-zſäöü])", "", "\n".join(line.text or "" for line in lines))
            text = text.replace("\u0364", "\u0308").replace("ſ", "s").replace("ꝛ", "r").replace("⸗", "-")
            passages += _passages(unicodedata.normalize("NFC", text).replace("-\n", "-").splitlines())
    return _shuffled(one for one in passages if len(one) >= 80 and sum(map(str.isdigit, one)) < len(one) / 8)


def _novels(source: Source, work: Path) -> Iterator[str]:
    """Paragraphs with a capital inside a sentence, which most often starts a name."""
    novels = (_content(source, work, f"plain1/{name}") for name in source.names_in(work, "plain1"))
    lines = (line for novel in novels for line in novel.splitlines()[::5] if 80 <= len(line) <= 1500)
    return _shuffled(re.sub(r" ?\[\d+\] ?", " ", line) for line in lines if re.search("[a-zé] [A-Z]", line))


def _gum(source: Source, work: Path) -> Iterator[str]:
    """The genres whose licence is open."""
    genres = ("news", "interview", "speech", "vlog", "conversation", "voyage")
    for name in _content(source, work, "not-to-release/file-lists/files.train").split():
        if name.split("_")[1] in genres:
            content = _content(source, work, f"not-to-release/sources/{name}.conllu")
            yield from _passages(re.findall(r"^# text = (.+)", content, re.MULTILINE))


def _litbank(source: Source, work: Path) -> Iterator[str]:
    for name in source.names_in(work, "entities/tsv"):
        rows = _content(source, work, f"entities/tsv/{name}").splitlines()
        yield _untokenised(row.split("\t")[0] for row in rows if row)


_WIKIPEDIA, _WIKINEWS, _UD = "Wikipedia's contributors", "Wikinews's contributors", "UniversalDependencies/UD"

TWEETEVAL = Source(
    "TweetEval, sentiment: text", "Rosenthal et al., 2017", "CC BY 3.0", "cardiffnlp/tweeteval@4fbd22cd7842"
)
IRC = Source(
    "Ubuntu IRC, train: text", "Kummerfeld et al., 2019", BY, "jkkummerfeld/irc-disentanglement@82ed04f9627a"
)
TOPICAL_CHAT = Source(
    "Topical-Chat, dev: text",
    "Gopalakrishnan et al., 2019",
    "CDLA-Sharing 1.0",
    "alexa/Topical-Chat@7c939229cbcf",
)
MASC = Source(
    "MASC: text",
    "Ide et al., 2010",
    "Free for research and commercial development",
    "nltk/nltk_data@550b6625bcef",
)
WIKINEWS = Source(
    "English Wikinews, 2019-2020: text", _WIKINEWS, "CC BY 2.5", "vanatteveldt/wikinews@347254178bf3"
)
OLDER_WIKINEWS = Source(
    "English Wikinews, as chosen by Trani et al., 2016: text",
    _WIKINEWS,
    "CC BY 2.5",
    "dexter/dexter-datasets@8a933bfce43b",
)
KLEXIKON = Source(
    "Klexikon and German Wikipedia, train: text",
    "Their contributors; Aumiller and Gertz, 2022",
    "CC BY-SA",
    "dennlinger/klexikon@c909f38794b2",
)
PIAF = Source(
    "PIAF: text", f"{_WIKIPEDIA}; Keraron et al., 2020", "CC BY-SA 3.0", "etalab-ia/piaf-code@86948a73b264"
)
ANCORA = Source(
    "UD Spanish AnCora, train: text", "Taulé et al., 2008", BY, f"{_UD}_Spanish-AnCora@3ea1f7472209"
)
ALPINO = Source(
    "UD Dutch Alpino, train: text", "Bouma and van Noord, 2017", BY_SA, f"{_UD}_Dutch-Alpino@cc9c460ad312"
)
PORTTINARI = Source(
    "UD Portuguese Porttinari, train: text",
    "Duran et al., 2023",
    BY,
    f"{_UD}_Portuguese-Porttinari@36e089fdf03e",
)
FRONT_PAGES = Source(
    "Chronicling America, 1916: text",
    "Library of Congress",
    "Public domain",
    "dchud/chronam-text@f681a25f300e",
)
REICHSANZEIGER = Source(
    "Reichsanzeiger, 1820-1939: text",
    "Mannheim University Library",
    "CC0",
    "UB-Mannheim/reichsanzeiger-gt@448198145635",
)
ELTEC = Source(
    "ELTeC, French: text", "COST Action Distant Reading", "Public domain", "COST-ELTeC/ELTeC-fra@83f0a43fdb96"
)

TEXTS: list[Text] = [
    Text("tweeteval", TWEETEVAL, "en", False, 600_000, _tweets),
    Text("irc", IRC, "en", False, 250_000, _irc),
    Text("topical-chat", TOPICAL_CHAT, "en", False, 250_000, _topical_chat),
    Text("masc-web", MASC, "en", False, 90_000, partial(_masc, {"blog", "email", "spam", "twitter"})),
    Text("masc-news", MASC, "en", False, 70_000, partial(_masc, {"journal", "letters", "newspaper"})),
    Text("gum", GUM, "en", False, 70_000, _gum),
    Text("litbank", LITBANK, "en", True, 200_000, _litbank),
    Text("wikinews", WIKINEWS, "en", False, 215_000, _wikinews),
    Text("older-wikinews", OLDER_WIKINEWS, "en", False, 90_000, _older_wikinews),
    Text("wikipedia-de", KLEXIKON, "de", False, 400_000, partial(_klexikon, "wiki")),
    Text("klexikon", KLEXIKON, "de", False, 100_000, partial(_klexikon, "klexikon")),
    Text("wikiner-de", WIKINER, "de", False, 200_000, partial(_wikiner, "de")),
    Text("piaf", PIAF, "fr", False, 80_000, _piaf),
    Text("wikiner-fr", WIKINER, "fr", False, 350_000, partial(_wikiner, "fr")),
    Text("ancora", ANCORA, "es", False, 170_000, partial(_treebank, "es_ancora")),
    Text("wikiner-es", WIKINER, "es", False, 80_000, partial(_wikiner, "es")),
    Text("wikiner-it", WIKINER, "it", False, 210_000, partial(_wikiner, "it")),
    Text("alpino", ALPINO, "nl", False, 150_000, partial(_treebank, "nl_alpino")),
    Text("wikiner-nl", WIKINER, "nl", False, 100_000, partial(_wikiner, "nl")),
    Text("porttinari", PORTTINARI, "pt", False, 90_000, partial(_treebank, "pt_porttinari")),
    Text("wikiner-pt", WIKINER, "pt", False, 160_000, partial(_wikiner, "pt")),
    Text("front-pages", FRONT_PAGES, "en", True, 400_000, _front_pages),
    Text("reichsanzeiger", REICHSANZEIGER, "de", True, 250_000, _reichsanzeiger),
    Text("eltec-fr", ELTEC, "fr", True, 250_000, _novels),
]
