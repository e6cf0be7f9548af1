"""The sentences on disk: one passage a line, and a table of where each sentence is."""

import hashlib
import json
import mmap
import random
import struct
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from gritner.errors import GritnerError, InputError
from gritner.knowledge.base import KnowledgeBase, KnowledgeBaseManifest
from gritner.knowledge.passages import Passage, Sentence
from gritner.parallel import batched
from gritner.progress import counter

PASSAGES, PLACES = "passages.jsonl", "sentences.bin"
BATCH_SENTENCES = 4000
_PLACE = struct.Struct("<QH")  # The byte offset of a sentence's passage, and its position in that passage.
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


def write_sentences(
    folder: Path, passages: Iterable[Passage], language: str, names: int = 0
) -> KnowledgeBase:
    """Store the passages with a manifest, which is the least that a knowledge base has."""
    digest, offset, count = hashlib.sha256(), 0, 0
    with (
        (folder / PASSAGES).open("wb") as lines,
        (folder / PLACES).open("wb") as places,
        counter("Reading", "sentences") as advance,
    ):
        for passage in passages:
            line = (
                _encode({key: one for key, one in passage._asdict().items() if one is not None}) + "\n"
            ).encode(errors="backslashreplace")
            lines.write(line)
            digest.update(line)
            places.write(b"".join(_PLACE.pack(offset, at) for at in range(len(passage.sentences))))
            offset += len(line)
            count += len(passage.sentences)
            advance(len(passage.sentences))
    KnowledgeBaseManifest(language, names, count, offset, digest.hexdigest()).save(folder)
    return KnowledgeBase(folder)


def _mapped(path: Path, size: int) -> mmap.mmap:
    if not path.is_file() or path.stat().st_size != size:
        raise InputError(path, "this file is missing or cut short; copy or build the knowledge base again")
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


class SentenceStore:
    """A knowledge base's sentences, by their numbers from 0."""

    def __init__(self, base: KnowledgeBase) -> None:
        self._count = base.manifest.sentences
        if not self._count:
            raise GritnerError(f"{base.path} holds only names. To search sentences, index some text too.")
        self._lines = _mapped(base.path / PASSAGES, base.manifest.passage_bytes)
        self._places = _mapped(base.path / PLACES, self._count * _PLACE.size)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Sentence:
        offset, position = _PLACE.unpack_from(self._places, number * _PLACE.size)
        line = self._lines[offset : self._lines.find(b"\n", offset)]
        return Passage(**_decode(line.decode())[0]).sentence(position)

    def sample(self, size: int, rng: random.Random) -> list[str]:
        return [self[number].text for number in rng.sample(range(self._count), min(size, self._count))]


class SentenceBatches:
    """The text of every stored sentence, in order, a few thousand at a time. It can be read many times."""

    def __init__(self, base: KnowledgeBase, action: str) -> None:
        self._base, self._action = base, action

    def __iter__(self) -> Iterator[list[str]]:
        with (
            (self._base.path / PASSAGES).open("rb") as lines,
            counter(self._action, "sentences", self._base.manifest.sentences) as advance,
        ):
            texts = (
                [passage["text"][start:end] for start, end in passage["sentences"]]
                for passage in map(json.loads, lines)
            )
            for passages in batched(texts, BATCH_SENTENCES, len):
                yield list(chain.from_iterable(passages))
                advance(sum(map(len, passages)))
