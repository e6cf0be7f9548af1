"""The texts that repair's chooser learns from: real OCR, typos, and plenty that is right as it stands."""

import json
import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path

import correct_text
import wordfreq
from ocr_pairs import Pair, dev_pairs, unwrapped

import gritner
from gritner.document import Document, Token
from gritner.noise.typos import add_typos, alphabet_of
from gritner.segment import redivided, stretches_of

FRAMES = [
    "{}",
    "{}.",
    "I spoke to {} last week.",
    "{} was not there.",
    "Please send it to {} by Friday.",
    "We have no record of {}.",
    "Do you know anything about {}?",
    "Thanks, {}",
    "This is {}, calling about the order.",
    "She has been with {} for two years.",
    "hi, is {} available?",
    "It was {} and {} who came first.",
    "They went from {} to {} in March.",
    "{} said that the report was late.",
    "Why does {} not work for me?",
    "The letter from {} arrived today.",
]
TITLED_FRAMES = ["Mr. {} will see you now.", "Dear Ms. {},", "Ask Dr. {} about it.", "Mrs. {} met Mr. {}."]
_OLDER = {
    "de": {
        "k(?=t)|(?<=\\b[a-z]{3})k(?=[aou])": "c",
        "K(?=o[mn])": "C",
        "(?<=[Tt])(?=eil|ät|um|ür|al\\b)": "h",
    }
    | {"ier(?=t|en|ung)": "ir", "nis\\b": "niß", "(?<=[a-z])z(?=[ei])": "c"}
    | {"(?<=[äeiou])ss(?=t|\\b|[a-z]{4})": "ß", "(?<=[bfrsw]e)i(?=\\b|[ehn])": "y"},
    "fr": {"(?<=[ae]n)ts\\b": "s", "(?<=\\w\\w)ai(?=t\\b|ent\\b)": "oi"},
}
_SYLLABLE = r"(?<=\w[a-z])(?=[^\W\d_aeiouyA-Z][aeiouy][a-z])"
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
Damage = Callable[[str], str]


def stretches(pair: Pair) -> Iterator[tuple[Document, list[list[Token]]]]:
    """What repair would be given to read."""
    is_tokenised = "tokenised" in pair.corpus
    document = (
        Document.from_tokens(map(str.split, pair.seen.split("\n"))) if is_tokenised else Document(pair.seen)
    )
    for sentences in stretches_of(document, "document") if document.text == pair.seen else ():
        yield document, [redivided(pair.seen, tokens) for tokens in sentences] if is_tokenised else sentences


def has_true_case(pair: Pair) -> bool:
    return "any case" not in pair.corpus and not pair.meant.islower()


def examples(data: Path) -> Iterator[Pair]:
    """`corpus` says how each was made. In those named "any case", letter case may be wrong as it stands."""
    rng = random.Random(0)
    yield from _scans(data, rng)
    yield from _names(data, rng)
    for corpus, language, texts in _prose(data, rng):
        yield from _typed(corpus, language, texts, data, rng)
    for variant, passages in {"tess3_01": 70, "tess4_01": 60, "tess4_02": 60, "typos": 20}.items():
        rows = list(correct_text.token_rows(data / "nat2021" / variant / "train.tsv.gz"))
        for size in [20] * passages + [1] * 150:
            first = rng.randrange(len(rows) - size)
            sides = (
                "\n".join(" ".join(row[at] for row in one) for one in rows[first:][:size]) for at in (0, 1)
            )
            yield Pair("nat2021, tokenised", "en", str(first // 100), *sides)


def _scans(data: Path, rng: random.Random) -> Iterator[Pair]:
    shares = {
        "bln600": 0.4,
        "dta19": 0.5,
        "icdar2017": 0.65,
        "impresso-nzz": 0.35,
        "overproof-combined": 0.5,
    }  # So that none outweighs the rest.
    for pair in dev_pairs(data):
        if rng.random() < shares.get(pair.corpus, 1):
            yield pair
        if rng.random() < 0.13 or pair.corpus == "impresso-snippets":
            meant = unwrapped(pair.meant)[:2000]
            yield pair._replace(corpus="true text", seen=meant, meant=meant)
            for sentence in re.split(r"(?<=\w{4}[.?!])\s", meant)[1:3]:
                yield pair._replace(corpus="true sentences", seen=sentence, meant=sentence)


def _names(data: Path, rng: random.Random) -> Iterator[Pair]:
    for kind in [*correct_text.NAME_LISTS, "chemicals"]:
        names = correct_text.names(data, kind, 1000, "fit")
        for name in names * (2 if kind == "chemicals" else 1):
            frame = rng.choice(FRAMES + TITLED_FRAMES * 3 * (kind == "family names"))
            text = frame.format(name, rng.choice(names))
            text = text.lower() if rng.random() < 0.45 else text
            yield Pair("names", "en", name, text, text)


def _prose(data: Path, rng: random.Random) -> Iterator[tuple[str, str, list[str]]]:
    """Each corpus's sentences, in order."""
    articles = islice(gritner.read(data / "wikipedia" / "enwiki_later_ids.jsonl.gz"), 0, 12000, 6)
    split = [one for article in articles for one in re.split(r"(?<=\w{4}\.)\s", article.text)[:12]]
    yield "encyclopedia", "en", split
    yield "news, tokenised", "en", correct_text.sentences(data, "news")
    for corpus in ("medicine", "tweets", "web", "queries", "de", "pt", "sv"):
        sentences = [correct_text.untokenised(one) for one in correct_text.sentences(data, corpus)]
        is_careless = corpus in ("tweets", "web", "queries")
        yield corpus + ", any case" * is_careless, corpus if len(corpus) == 2 else "en", sentences
    french = " ".join(unwrapped(pair.meant) for pair in dev_pairs(data) if pair.language == "fr")
    yield "fr", "fr", re.split(r"(?<=\w{4}\.)\s", " ".join(french.split()))


def _typed(
    corpus: str, language: str, sentences: list[str], data: Path, rng: random.Random
) -> Iterator[Pair]:
    alphabet = alphabet_of(" ".join(sentences[:50]))
    is_main = corpus.startswith(("encyclopedia", "news"))

    def slips() -> Damage:
        share = rng.choice([0.02, 0.05, 0.1, 0.2, 0.3])
        return lambda word: _slip(word, language, data, rng) if rng.random() < share else word

    def uniform() -> Damage:
        level = rng.choice([0.02, 0.05, 0.1, 0.15, 0.2, 0.3])
        return lambda word: add_typos(word, level, rng, alphabet)

    def lowered() -> Damage:
        return lambda word: word.lower() if rng.random() < 0.7 else word

    plans: list[tuple[str, Callable[[], Damage] | None, int, int]] = [  # With passages, and single sentences.
        ("clean", None, 20, 1200 if is_main else 450),
        ("slips", slips, 10, 800 if is_main else 220),
        (
            "uniform",
            uniform,
            150 if corpus.startswith("news") else 40 if is_main else 2,
            300 if is_main else 20,
        ),
        ("lowered", lowered, 5 * is_main, 200 * is_main),
    ]
    for kind, make_damage, passages, singles in plans:
        for size in [rng.choice([3, 8, 15, 25]) for _ in range(passages)] + [1] * singles:
            first = rng.randrange(len(sentences) - size)
            meant = ("\n" if "tokenised" in corpus else " ").join(sentences[first : first + size])[:4000]
            if kind in ("clean", "slips") and rng.random() < 0.3:
                meant = meant.lower()
            seen = meant
            if make_damage:
                seen = _each_word(meant, r"\S+" if kind == "uniform" else r"[^\W\d_]+", make_damage())
            if kind == "slips" and "tokenised" not in corpus:
                seen = re.sub(r"(?<=\w) (?=\w)", lambda _: "" if rng.random() < 0.008 else " ", seen)
                seen = re.sub(r"(?<=\w\w)(?=[a-z]{2})", lambda _: " " if rng.random() < 0.003 else "", seen)
            if kind == "clean" and "tokenised" not in corpus and rng.random() < 0.15:
                seen = _wrapped(meant, rng)
            yield Pair(f"{kind}: {corpus}", language, f"{corpus} {first // 50}", seen, meant)


def _each_word(text: str, word: str, damage: Damage) -> str:
    return re.sub(word, lambda found: damage(found[0]), text)


def _wrapped(text: str, rng: random.Random) -> str:
    """With lines broken inside words, and at the hyphens of compounds."""
    hyphen = rng.choice("---¬⸗")
    text = re.sub(r"(?<=\w\w-)(?=\w\w)", lambda _: "\n" if rng.random() < 0.4 else "", text)
    return re.sub(_SYLLABLE, lambda _: f"{hyphen}\n" if rng.random() < 0.1 else "", text)


def _slip(word: str, language: str, data: Path, rng: random.Random) -> str:
    """A misspelling that someone made, or a slip of the finger. People take more care over names."""
    if len(word) < 3 or (word[0].isupper() and rng.random() < 0.5):
        return word
    if language == "en" and word in _misspellings(data) and rng.random() < 0.5:
        return rng.choice(_misspellings(data)[word])
    at = rng.randrange(rng.random() < 0.9, len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    row = next((row for row in _KEY_ROWS if letter in row), string.ascii_lowercase + letter)
    near = rng.choice(row[max(row.index(letter) - 1, 0) :][:3].replace(letter, "") or "e")
    slipped = ["", letter * 2, near, letter + near, rng.choice("aeiou") if letter in "aeiou" else ""]
    if after and rng.random() < 0.25:
        return before + after[0] + letter + after[1:]
    return before + rng.choice(slipped) + after


@cache
def _misspellings(data: Path) -> dict[str, list[str]]:
    entries = (data / "misspellings" / "wikipedia.dat").read_text().split("$")[1:]
    return {right: wrong for right, *wrong in map(str.split, entries) if wrong and "_" not in "".join(wrong)}


def hard_examples(data: Path) -> Iterator[Pair]:
    """What ordinary text holds too little of: names and old spellings that lie one edit from a common word,
    and for balance, slips in well-known names, lone slips in long texts, and misread rare words.
    """
    rng = random.Random(1)
    yield from _near_names(data, rng)
    yield from _slips_in_names(data, rng)
    for pair in dev_pairs(data):
        if rng.random() < {"de": 0.9, "fr": 0.3, "en": 0.1}[pair.language]:
            sentences = re.split(r"(?<=\w{4}[.?!;])\s", " ".join(unwrapped(pair.meant).split()))
            for sentence in rng.sample(sentences, min(len(sentences), 2)):
                yield pair._replace(corpus="true sentences", seen=sentence[:200], meant=sentence[:200])
    for corpus, language, sentences in _prose(data, rng):
        if "," not in corpus:
            is_main = corpus == "encyclopedia"
            plans = [("lone slips", 15, 60 if is_main else 0), ("misread", 8, 70 if is_main else 8)]
            plans += [("misread", 1, 300 if is_main else 40), ("apostrophes", 1, 200 * (corpus == "fr"))]
            for kind, size, count in plans:
                for first in rng.sample(range(len(sentences) - size), count):
                    meant = " ".join(sentences[first : first + size])[:3000]
                    seen = _damaged(kind, meant, language, data, rng)
                    yield Pair(f"{kind}: {corpus}", language, f"{corpus} {first // 50}", seen, meant)


def _damaged(kind: str, text: str, language: str, data: Path, rng: random.Random) -> str:
    if kind == "apostrophes":
        return re.sub("'", lambda _: rng.choice(["", "'"]), text)
    if kind == "lone slips":
        return re.sub(
            r"\w+", lambda one: _slip(one[0], language, data, rng) if rng.random() < 0.008 else one[0], text
        )
    rate, confusions = rng.choice([0.01, 0.03, 0.06, 0.1]), _confusions()

    def misread(found: re.Match[str]) -> str:
        seen, weights = confusions[found[0]]
        return rng.choices(seen, weights)[0] if rng.random() < rate * sum(weights) else found[0]

    return re.sub("|".join(map(re.escape, confusions)), misread, text)


@cache
def _confusions() -> dict[str, tuple[list[str], list[float]]]:
    """For each character, what Tesseract reads it as, and how often, at one error a character."""
    learnt = json.loads(files("gritner.repairing").joinpath("ocr_confusions.json").read_bytes())
    rate = sum(count for _, _, count in learnt["edits"]) / learnt["occurrences"][""]
    table: dict[str, tuple[list[str], list[float]]] = {}
    for meant, seen, count in learnt["edits"]:
        if len(meant) == 1:
            readings, weights = table.setdefault(meant, ([], []))
            readings.append(seen)
            weights.append(count / learnt["occurrences"][meant] / rate)
    return table


def _near_names(data: Path, rng: random.Random) -> Iterator[Pair]:
    common = [word for word in wordfreq.top_n_list("en", 25_000) if word.isalpha()]
    near = {word[:at] + word[at + 1 :] for word in common for at in range(len(word) + 1)}

    def is_near(word: str) -> bool:
        is_rare = word.isalpha() and len(word) > 4 and wordfreq.zipf_frequency(word, "en") < 2
        return is_rare and any(word[:at] + word[at + 1 :] in near for at in range(len(word) + 1))

    for kind, count in {"athletes": 2200, "politicians": 1600, "places": 1600, "organisations": 400}.items():
        listed = correct_text.names(data, kind, 40_000, "fit")
        names = list(islice((name for name in listed if any(map(is_near, name.lower().split()))), count))
        for name in names:
            frame, own = rng.choice(FRAMES), [name, rng.choice(names)]
            if kind in ("athletes", "politicians") and rng.random() < 0.3:
                frame, own = rng.choice(TITLED_FRAMES), [one.split()[-1] for one in own]
            text = frame.format(*own)
            text = text.lower() if rng.random() < 0.3 else text
            yield Pair("near names", "en", name, text, text)


def _slips_in_names(data: Path, rng: random.Random) -> Iterator[Pair]:
    """A name is mistyped as often as it is typed, so these are drawn by frequency in an encyclopedia."""
    known = _known_names(data)
    keys = {key: (row, at + row / 2) for row, line in enumerate(_KEY_ROWS) for at, key in enumerate(line)}

    def slipped(name: str) -> str:
        at = rng.choice([at for at in range(1, len(name) - 1) if name[at].islower()] + [len(name) - 1])
        (row, column), letter = keys[name[at]], name[at]
        near = [key for key, (y, x) in keys.items() if abs(y - row) + abs(x - column) in (1, 1.5)]
        if name[at - 1].islower() and rng.random() < 0.3:
            return name[: at - 1] + letter + name[at - 1] + name[at + 1 :]
        return name[:at] + rng.choice([rng.choice(near)] * 3 + [""]) + name[at + 1 :]

    for _ in range(900):
        frame, own = rng.choice(FRAMES[2:]), rng.sample(known, 2)
        yield Pair("slips in names", "en", own[0], frame.format(*map(slipped, own)), frame.format(*own))


@cache
def _known_names(data: Path) -> list[str]:
    text = " ".join(
        one.text for one in islice(gritner.read(data / "wikipedia" / "simplewiki.jsonl.gz"), 4000)
    )
    mentions = re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,}(?: [A-Z][a-z]{3,})?", text)
    counts = Counter(mentions)
    return [name for name in mentions if counts[name] > 3]


def variant_examples(data: Path) -> Iterator[Pair]:
    """Spellings that are their writer's own: names, hyphens, and older German and French."""
    rng = random.Random(2)
    people = [name.split() for name in correct_text.names(data, "politicians", 20_000, "fit")]
    people = [name for name in people if len(name) == 2]

    for _ in range(1800):
        (first, last), (_, other) = rng.sample(people, 2)
        if (draw := rng.random()) < 0.3:
            text = rng.choice(TITLED_FRAMES).format(_varied(last, rng), _varied(other, rng))
        elif draw < 0.6:
            text = rng.choice(FRAMES).format(f"{_varied(first, rng)} {last}", other)
        else:
            text = rng.choice(FRAMES).format(
                *(_varied(one, rng) for one in rng.sample(_known_names(data), 2))
            )
        seen = text
        if rng.random() < 0.25:  # Among misread words.
            seen = _each_word(text, r"\b[a-z]+", lambda word: _damaged("misread", word, "en", data, rng))
            seen = seen.replace(" th", " tb")
        yield Pair("variants", "en", last, seen, text)
    yield from _repeated_names([last for _, last in people], data, rng)
    for corpus, language, sentences in _prose(data, rng):
        yield from _loose_hyphens(corpus, language, sentences, rng)
        if corpus in _OLDER:
            yield from _old_spellings(language, sentences, rng)


def _varied(name: str, rng: random.Random) -> str:
    at = rng.choice([at for at in range(1, len(name)) if name[at] in "aeiouy"] or [len(name)])
    return name[:at] + rng.choice("aaeeiioouy".replace(name[at : at + 1], "")) + name[at + 1 :]


def _old_spellings(language: str, sentences: list[str], rng: random.Random) -> Iterator[Pair]:
    """Each change is drawn as often as the others, or the rare ones would teach nothing."""
    for wanted in _OLDER[language]:
        found = [(one, match.start()) for one in sentences if (match := re.search(wanted, one))]
        for sentence, at in rng.choices(found, k=250):
            text = " ".join(sentence[max(at - 80, 0) : at + 80].split()[at > 80 : -1])
            for modern, old in _OLDER[language].items():
                text = re.sub(modern, old, text) if modern == wanted or rng.random() < 0.7 else text
            yield Pair("old spelling", language, sentence, text, text)


def _repeated_names(names: list[str], data: Path, rng: random.Random) -> Iterator[Pair]:
    """A rare name several times over, and once more: misread, or as someone else spells theirs."""
    for name in rng.sample([name for name in names if len(name) > 5], 900):
        seen = meant = _varied(name, rng)
        if rng.random() < 0.7:
            readings = (_damaged("misread", name, "en", data, rng) for _ in range(50))
            seen, meant = next((one for one in readings if one != name), name), name
        *frames, last = rng.sample([one for one in FRAMES[2:] if one.count("{}") == 1], rng.randint(3, 5))
        before = " ".join(frame.format(name) for frame in frames)
        noisy = _each_word(before, r"\b[a-z]+", lambda word: _damaged("misread", word, "en", data, rng))
        yield Pair(
            "repeated names", "en", name, f"{noisy} {last.format(seen)}", f"{before} {last.format(meant)}"
        )


def _loose_hyphens(corpus: str, language: str, sentences: list[str], rng: random.Random) -> Iterator[Pair]:
    """A hyphen and a space: typed in a compound or as a dash, or left where lines were run together."""
    compound = r"(?<=[^\W\d_]{2}-)(?=[^\W\d_]{2})"
    with_compounds = [one[:200] for one in sentences if re.search(compound, one[:200])]
    kind = f"loose hyphens: {corpus}"
    for sentence in rng.sample(with_compounds, min(len(with_compounds), 200)):
        text = re.sub(compound, " ", sentence)
        yield Pair(kind, language, sentence, text, text)
    for sentence in (one[:200] for one in rng.sample(sentences, 100)):
        if rng.random() < 0.4:
            text = re.sub(
                r"(?<=\w\w),? (?=\w)", lambda gap: "- " if rng.random() < 0.15 else gap[0], sentence
            )
            yield Pair(kind, language, sentence, text, text)
        else:
            seen = re.sub(_SYLLABLE, lambda _: "- " if rng.random() < 0.15 else "", sentence)
            yield Pair(kind, language, sentence, seen, sentence)
