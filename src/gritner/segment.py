"""Cutting raw text into tokens and sentences, in a way that survives noise."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from gritner.document import Document, Token
from gritner.layout import breaks_in, breaks_of

MAX_SENTENCE_TOKENS = 400  # Text with no sentence ends still has to come in bounded pieces.
STRETCH_TOKENS = 2000

_TITLES = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|St|Mt|Ft|Gen|Col|Capt|Lt|Lieut|Maj|Sgt|Gov|Sen|Rep|Mme|Mlle|"
    "Wm|Geo|Chas|Thos|Jr|Sr|Inc|Corp|Co|Ltd|Bros|Jan|Feb|Aug|Sept|Oct|Nov|Dec|vs|Hr|Hrn|HH|Frl|Mgr"
)
_ABBREVIATION = regex.compile(rf"(?:{_TITLES}|\p{{Lu}})\.")
TITLE = regex.compile(rf"(?:{_TITLES})\.")
# French, Italian and Catalan drop a vowel before another. D'Arcy and M'Intosh are names, and stay whole.
ELIDED = (
    r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi|quel)?qu|(?:d?a|de|ne|su|que)ll|quest|(?:ness|ciasc)?un"
    r"|senz|com|dov|cos|anch|tutt)['’]"
)
BEFORE_VOWEL = "(?=(?i:[aeiouyhàâèéêìíîòóôùúœ]))"
_ELISION = rf"(?=\p{{Ll}}|L['’]|\p{{L}}+['’]\p{{Ll}}){ELIDED}{BEFORE_VOWEL}"
ELIDED_WORD = regex.compile(ELIDED)
_OPENS_ELIDED = regex.compile(_ELISION)
_LETTER = r"[[\p{L}\p{N}\p{M}\p{Co}]--[\p{Han}\p{Hiragana}\p{Katakana}\uFE0F]]"
_CLITIC = r"['’][sS](?![\p{L}\p{N}])"
VERBATIM = r"(?:(?:https?|ftp)://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]'’”]|[\w.+-]{1,64}@\w[\w-]*(?:\.[\w-]+)+"
_TOKEN = regex.compile(
    rf"""
    (?![ ]) (?:
      [A-Za-zÀ-ÖØ-öø-ÿ]++(?=[\s,]) | ,(?=[ ])  # Only to save time: the rules below find these too.
    | {VERBATIM}
    | [@\#]\w+
    | (?:\p{{L}}\.){{2,}}(?!\p{{L}}) | {_ABBREVIATION.pattern}(?=\s)
    | {_CLITIC} | (?=\p{{L}}++['’]){_ELISION}
    | {_LETTER}++ (?:
        (?: [-&_\p{{Cf}}]++ | (?!{_CLITIC})['’] | (?<=\d)[.,:/](?=\d) | [.|!](?=\p{{Ll}}) ) {_LETTER}++
      )*+
    | \.{{2,}} | -{{2,}}
    | (?![\s\p{{Cf}}\p{{Cc}}])\X
    )
    """,
    regex.VERBOSE | regex.V1,
)
ORDINARY_MARKS = ".,;:()\"'“”‘’-"
_PUNCTUATION = ORDINARY_MARKS + "?«»"
_LETTERS = regex.compile(r"\p{L}{3}")  # With fewer, as in n't, the marks are part of the word.
_PARTS = regex.compile(r"[-/]|[^-/]+")
_COMPOUND = regex.compile(r"(?=.*\p{L}{3})[^-/]+(?:[-/][^-/]+)+")
_ENDS = frozenset(".!?…。！？")
_CLOSERS = frozenset("\"')]’”»")


def _breaks_paragraph(gap: str) -> bool:
    return "\f" in gap or "\u2029" in gap or gap.replace("\r\n", "\n").replace("\r", "\n").count("\n") > 1


def sentences_of(document: Document) -> Iterator[list[Token]]:
    """The document's own sentences if it came tokenised, else ours."""
    return (
        split_sentences(document.text, breaks_of(document))
        if document.sentences is None
        else iter(document.sentences)
    )


def read_through(text: str, sentences: Iterable[list[Token]]) -> Iterator[list[Token]]:
    """Given sentences, joined where one stops at "Mr" and a touching ".", since that cuts a name in two."""
    pending: list[Token] = []
    for sentence in sentences:
        pending += sentence
        is_cut = pending[1:] and _ABBREVIATION.fullmatch(text[pending[-2].start : pending[-1].end])
        if not is_cut or len(pending) >= MAX_SENTENCE_TOKENS:
            yield pending
            pending = []
    if pending:
        yield pending


def stretches_of(document: Document, scope: str) -> Iterator[list[list[Token]]]:
    """The runs of sentences that are read together, none of them empty."""
    limit = STRETCH_TOKENS if scope == "document" else 1
    stretch, size = [], 0
    for sentence in read_through(document.text, sentences_of(document)):
        sentence = [token for token in sentence if token.start < token.end]
        for first in range(0, len(sentence), STRETCH_TOKENS):  # Tokenised input may have no sentence ends.
            stretch.append(sentence[first : first + STRETCH_TOKENS])
            size += len(stretch[-1])
            if size >= limit:
                yield stretch
                stretch, size = [], 0
    if stretch:
        yield stretch


def redivided(text: str, tokens: Sequence[Token], keep: Container[str] = ()) -> list[Token]:
    """Our own division of given tokens that touch, as "Mr" and "." may, or have punctuation stuck on.

    A token that is in `keep`, case-folded, stays whole.
    """
    runs: list[list[Token]] = []
    for token in tokens:
        if runs and runs[-1][-1].end == token.start:
            runs[-1].append(token)
        else:
            runs.append([token])
    divided = []
    for run in runs:
        start, word = run[0].start, text[run[0].start : run[-1].end]
        spans = []
        if len(run) > 1:
            spans = [match.span() for match in _TOKEN.finditer(f"{word} ")]
        elif not word.isalnum() and word.casefold() not in keep:
            spans = _without_punctuation(word)
        divided += [Token(start + first, start + last) for first, last in spans] if spans else run
    return divided


def _without_punctuation(token: str) -> list[tuple[int, int]]:
    """Marks inside a word, and unusual ones at its edges, stay: OCR may have made them of letters."""
    if len(token) == 1 or ELIDED_WORD.fullmatch(token):
        return []
    word = token.strip(_PUNCTUATION)
    if not (_LETTERS.search(word) or _OPENS_ELIDED.match(word)) or _ABBREVIATION.fullmatch(token):
        return []
    start = len(token) - len(token.lstrip(_PUNCTUATION))
    end = start + len(word)
    stem = end - 2 if word.endswith(("'s", "’s")) else end
    elided = _OPENS_ELIDED.match(word)
    inner = start + (elided.end() if elided else 0)
    dashes = (edge for dash in regex.finditer("—", token) for edge in dash.span())
    return list(pairwise(sorted({*range(start + 1), *dashes, inner, stem, *range(end, len(token) + 1)})))


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text)


def split_compound(token: str) -> list[str]:
    """The parts that a lexicon knows apart: Paris-based has three."""
    return _PARTS.findall(token) if not token.isalpha() and _COMPOUND.fullmatch(token) else [token]


def split_sentences(text: str, breaks: Sequence[int] | None = None) -> Iterator[list[Token]]:
    """Each sentence's tokens. One line break is a space, and a blank line ends a sentence.

    So does each of `breaks`, which by default are those that the text's layout shows.
    The letter after a full stop is not consulted, because its case may be what the noise has damaged.
    """
    sentence: list[Token] = []
    previous_end, ended = 0, False
    ahead = list(reversed(breaks_in(text) if breaks is None else breaks))
    for match in _TOKEN.finditer(text):
        start, end = span = match.span()
        gap, word = text[previous_end:start], text[start:end]
        closes = not gap and (word in _CLOSERS or word in _ENDS)
        is_parted = False
        while ahead and ahead[-1] <= start:
            is_parted = True
            ahead.pop()
        if sentence and (
            is_parted
            or (ended and not closes and (gap or not word.isascii()))
            or (gap not in {" ", ""} and _breaks_paragraph(gap))
            or len(sentence) == MAX_SENTENCE_TOKENS
        ):
            yield sentence
            sentence = []
        sentence.append(tuple.__new__(Token, span))  # Faster than Token().
        ended = word in _ENDS or (ended and closes)
        previous_end = end
    if sentence:
        yield sentence
