"""What there is to review, and where the cache may have it ready."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gritner.document import Document
from gritner.errors import GritnerError, InputError, option
from gritner.formats.options import ReadOptions
from gritner.formats.reading import find_sources, paths_in, read_sources
from gritner.knowledge.names import NameList
from gritner.labels.settings import ChoiceSettings
from gritner.progress import log
from gritner.reviewing import shelf
from gritner.settings import TagSettings
from gritner.storage import StrPath, cache_path

if TYPE_CHECKING:
    from gritner.linking.authority import Authority
    from gritner.reviewing.coach import Coach
    from gritner.tagger import Tagger

ENOUGH_TO_TELL = 20_000  # Characters. Scans are slow to read, and if so many have no name, none has.


@dataclass(frozen=True)
class Collection:
    read: Callable[[], Iterable[Document]]
    authority: "Callable[[], Authority] | None" = None
    queues: tuple[str, ...] = ()
    saved: Path | None = None  # Where the cache has it, or may put it.
    skipped: list[InputError] = field(default_factory=list)  # It grows as the collection is read.
    coach: "Callable[[list[Document]], Coach] | None" = None


class Sources(NamedTuple):
    """All that a collection is made from."""

    inputs: list[str]
    queues: list[str]
    authority: list[str]
    id_column: str | None
    tag: bool | None  # None to tag only input that has no names.
    tagging: TagSettings
    reading: ReadOptions
    choosing: ChoiceSettings = ChoiceSettings()


def collection_of(
    sources: Sources, decisions: StrPath, make_tagger: Callable[[TagSettings], "Tagger"]
) -> Collection:
    names, queues, lists, id_column, tag, tagging, reading, choosing = sources
    if missing := next(
        (one for one in (*names, *lists, *queues) if one != "-" and not Path(one).exists()), None
    ):
        raise InputError(missing, "there is no such file or folder")

    if tag is None and replace(tagging, language=None, threads=None) != TagSettings():
        tag = True  # Or the options that were given for it would do nothing.
    if choosing.useful:
        from gritner.training.run import require_training

        require_training()
    skipped: list[InputError] = []

    def read() -> Iterator[Document]:
        language = tagging.language or reading.language
        if tagging.kb or tagging.model:  # To import this takes a good part of the time to the first screen.
            from gritner.language import tagged_language

            language = tagged_language(tagging)
        documents = _readable(names, replace(reading, language=language), skipped)
        first = _first(documents) if tag is None else []
        if tag or (
            tag is None and not (queues or choosing.useful) and not any(one.entities for one in first)
        ):
            log.info(f"Finding the names. To start with none, pass {option('tag', False)}.")
            return make_tagger(tagging).pipe(replace(one, entities=[]) for one in chain(first, documents))
        return chain(first, documents)

    @cache
    def authority() -> "Authority":
        from gritner.linking.authority import Authority

        return Authority.load(lists, id_column)

    def coach(documents: list[Document]) -> "Coach":
        from gritner.reviewing.coach import Coach

        return Coach.of(documents, choosing.encoder, tagging.language or reading.language)

    saved = None
    if all(map(_stands_alone, names)) and not choosing.useful:  # The saved form has no sentences.
        named = [one for one in vars(tagging).values() if isinstance(one, str | os.PathLike)]
        named += [NameList.parse(one).path for one in paths_in(tagging.names)]
        stamps = list(_stamps([*names, *lists, *queues, *named], Path(decisions).name))
        key = shelf.VERSION, version("gritner"), Path.cwd(), stamps, sources
        saved = cache_path("review", *key)
    return Collection(
        read, authority if lists else None, tuple(queues), saved, skipped, coach if choosing.useful else None
    )


def _readable(names: list[str], reading: ReadOptions, skipped: list[InputError]) -> Iterator[Document]:
    """A bad file or record is named and skipped, unless there is nothing else."""
    has_read, named = False, 0
    for document in chain(read_sources(find_sources(names, reading), skipped.append), [None]):
        if not (document or has_read):
            raise skipped[0] if skipped else GritnerError("There is no text to review.")
        for error in skipped[named:]:
            log.warning("Skipped %s", error)
        has_read, named = True, len(skipped)
        yield from [document] if document else []


def _first(documents: Iterator[Document]) -> list[Document]:
    first, size = [], 0
    for document in documents:
        first.append(document)
        if document.entities or (size := size + len(document.text) * bool(document.pages)) > ENOUGH_TO_TELL:
            break
    return first


def _stands_alone(name: str) -> bool:
    """Whether its text can change only if it does. A brat or METS file has its text in others."""
    path = Path(name)
    return path.is_dir() or (
        path.is_file() and path.suffix.lower() != ".ann" and "mets" not in path.name.lower()
    )


def _stamps(paths: Iterable[StrPath], decisions: str) -> Iterator[tuple[str, int, int]]:
    for path in map(Path, paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and not file.name.startswith(decisions):
                status = file.stat()
                yield str(file), status.st_size, status.st_mtime_ns
