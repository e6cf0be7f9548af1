"""spaCy's DocBin."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from gritner.document import OTHER_KEYS, Document, Token
from gritner.errors import require
from gritner.formats.base import Format
from gritner.formats.limits import MAX_WHOLE_FILE_BYTES
from gritner.formats.notes import Notes
from gritner.formats.source import Source
from gritner.formats.spans import tagged_sentences

_MAX_EXPANDED_BYTES = 10 * MAX_WHOLE_FILE_BYTES


def _document(doc: Any, source: Source, part: int) -> Document:
    groups = doc.sents if doc.has_annotation("SENT_START") else [doc]
    sentences = [
        [Token(one.idx, one.idx + len(one)) for one in group if not one.is_space] for group in groups
    ]
    document = Document(doc.text, sentences=list(filter(None, sentences)), **source.identity(part))
    document.entities = [
        document.entity(one.start_char, one.end_char, one.label_, ref=one.kb_id_ or None) for one in doc.ents
    ]
    source.notes["spans outside doc.ents not read"] += sum(map(len, doc.spans.values()))
    return document


def read(source: Source) -> Iterator[Document]:
    spacy, content = require("spacy", "spacy"), source.read_bytes()
    try:
        if len(zlib.decompressobj().decompress(content, _MAX_EXPANDED_BYTES)) == _MAX_EXPANDED_BYTES:
            raise source.error(f"it expands to more than {_MAX_EXPANDED_BYTES:,} bytes; divide it")
        docs = spacy.tokens.DocBin().from_bytes(content).get_docs(spacy.vocab.Vocab())
        for part, doc in enumerate(docs, 1):
            yield _document(doc, source, part)
    except (zlib.error, ValueError, KeyError, TypeError, IndexError, AssertionError) as error:
        raise source.error("this is not a whole spaCy DocBin; export it again") from error


def _doc(document: Document, spacy: Any, vocab: Any, notes: Notes) -> Any:
    """spaCy keeps one space after a token as a flag, and other white space as tokens."""
    text = document.text
    rows = [
        (token, tag, not at)
        for tokens, tags in tagged_sentences(document, notes)
        for at, (token, tag) in enumerate(zip(tokens, tags, strict=True))
    ]
    fields = []  # For each of spaCy's tokens: its text, whether a space follows, its tag, whether it opens.
    edges = [(Token(0, 0), "O", False), *rows, (Token(len(text), len(text)), "O", False)]
    for (token, tag, opens), (following, next_tag, _) in pairwise(edges):
        gap = text[token.end : following.start]
        has_space = token.end > token.start and gap.startswith(" ")
        fields.append((text[token.start : token.end], has_space, tag, opens))
        fields.append((gap[has_space:], False, next_tag if next_tag.startswith("I") else "O", False))
    words, spaces, tags, starts = ([one[column] for one in fields if one[0]] for column in range(4))
    doc = spacy.tokens.Doc(vocab, words, spaces, ents=tags, sent_starts=[True, *starts[1:]][: len(words)])
    refs = {(entity.start, entity.end): entity.ref for entity in document.entities}
    for span in doc.ents:
        for token in span:
            token.ent_kb_id_ = refs.get((span.start_char, span.end_char)) or ""
    return doc


def write(documents: Iterable[Document], notes: Notes) -> Iterator[bytes]:
    spacy = require("spacy", "spacy")
    vocab = spacy.vocab.Vocab()
    yield spacy.tokens.DocBin(docs=(_doc(document, spacy, vocab, notes) for document in documents)).to_bytes()


FORMAT = Format("spacy", (".spacy",), read=read, write=write, lacks=("group", OTHER_KEYS), lacks_fields=True)
