"""Hugging Face JSONL: a record is a sentence, with a list of tokens and a list of tags."""

from collections.abc import Sequence
from typing import Any

from gritner.document import Document
from gritner.errors import GritnerError, option
from gritner.formats import records
from gritner.formats.base import LINKS_AND_KEYS, Format
from gritner.formats.notes import Notes
from gritner.formats.records import Record, RecordError
from gritner.formats.source import Source
from gritner.formats.spans import tagged_sentences

_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "ner", "tags", "labels")


def _key(record: Record, keys: Sequence[str]) -> str:
    return next((key for key in keys if isinstance(record.get(key), list)), "")


def _matches(record: Record) -> bool:
    tokens = record.get(_key(record, _TOKEN_KEYS))
    has_own_text = "text" in record and not _key(record, _TAG_KEYS)
    return bool(tokens) and isinstance(tokens, list) and isinstance(tokens[0], str) and not has_own_text


def _tag(value: Any, label_list: Sequence[str] | None) -> str:
    if not (type(value) is int or (isinstance(value, str) and value.isdecimal())):
        return records.label_of(value)
    if label_list is None:
        raise RecordError(
            f"its tags are numbers; name them in order (O, B-PER, ...) with {option('label_list')}"
        )
    if not 0 <= int(value) < len(label_list):
        raise RecordError(f"it has the tag {value}, but {option('label_list')} names only {len(label_list)}")
    return label_list[int(value)]


def _to_document(record: Record, source: Source) -> Document:
    token_key, tag_key = _key(record, _TOKEN_KEYS), _key(record, _TAG_KEYS)
    if not token_key:
        raise RecordError('a record needs a list under "tokens" or "words"')
    tokens, tags = [records.text_of(token, token_key) for token in record[token_key]], None
    if tag_key and not source.options.ignore_labels:
        tags = [[_tag(value, source.options.label_list) for value in record[tag_key]]]
        if len(tags[0]) != len(tokens):
            raise RecordError(f"it has {len(tokens)} tokens but {len(tags[0])} tags")
    meta = records.other_fields(record, token_key, tag_key, "text")
    return Document.from_tokens([tokens], tags, id=record.get("id"), meta=meta)


def format_with(label_list: Sequence[str] | None) -> Format:
    """With a list of labels, tags are written as their numbers in it."""

    def written(tags: list[str]) -> list[str] | list[int]:
        if label_list and (missing := set(tags) - set(label_list)):
            raise GritnerError(f"{option('label_list')} lacks {', '.join(sorted(missing))}.")
        return [label_list.index(tag) for tag in tags] if label_list else tags

    def to_records(document: Document, notes: Notes) -> list[Record]:
        sentences = list(tagged_sentences(document, notes)) or [([], [])]
        names = [f"{document.id}/{n + 1}" for n in range(len(sentences))] if sentences[1:] else [document.id]
        return [
            records.with_meta(
                document, {"id": name, "tokens": document.token_texts(tokens), "ner_tags": written(tags)}
            )
            for name, (tokens, tags) in zip(names, sentences, strict=True)
        ]

    return records.record_format("hf", (".jsonl",), _matches, _to_document, to_records, lacks=LINKS_AND_KEYS)


FORMAT = format_with(None)
