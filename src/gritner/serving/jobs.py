"""A tagger's settings, in the form in which other processes and later runs can use them."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields, replace
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

from gritner.document import Document
from gritner.errors import GritnerError
from gritner.formats.writing import output_path
from gritner.knowledge.base import KnowledgeBase, is_url
from gritner.knowledge.names import typed_lists
from gritner.model.source import find_tagger
from gritner.parallel import usable_cores
from gritner.pipeline import listed_entries
from gritner.repairing.opening import kept_words
from gritner.serving.journal import journal_for
from gritner.serving.workers import tag_in_workers
from gritner.settings import TagSettings
from gritner.storage import StrPath
from gritner.tagger import Tagger


class Job:
    def __init__(
        self, make_tagger: Callable[[TagSettings], Tagger], settings: TagSettings, workers: int = 1
    ) -> None:
        self._workers = workers
        self._settings = replace(
            settings,
            model=_absolute(settings.model),
            kb=_absolute(settings.kb),
            names=[f"{label}={_absolute(path)}" for label, path in typed_lists(settings.names)],
            keep=kept_words(settings.keep),
            threads=settings.threads or (max(usable_cores() // workers, 1) if workers > 1 else None),
        )
        self.load = partial(make_tagger, self._settings)  # It can be pickled.

    def tagger(self) -> Tagger:
        """One that is pickled as its settings. A process that unpickles it many times loads it once."""
        loaded = self.load()

        def as_pickled(tagger: Tagger) -> tuple[object, ...]:
            if (tagger.steps, tagger.scope) != (loaded.steps, loaded.scope):
                raise GritnerError("This tagger was changed after loading, so pickling it would lose that.")
            return _unpickled, (pickle.dumps(self), self.key())

        return replace(loaded, steps=[*loaded.steps], as_pickled=as_pickled)

    def key(self, *more: object) -> str:
        """It changes whenever the same text might be tagged otherwise."""
        source, kb = find_tagger(self._settings), self._settings.kb
        settled = {one.name: getattr(self._settings, one.name) for one in fields(self._settings)} | {
            "model": (source.fingerprint(), source.manifest),
            "kb": kb if not kb or is_url(kb) else KnowledgeBase(kb).lexicon_key,
            "names": list(listed_entries(typed_lists(self._settings.names))),
            "min_confidence": float(self._settings.min_confidence),
            "threads": None,
        }
        return hashlib.sha256(ascii([version("gritner"), settled, *more]).encode()).hexdigest()

    @contextmanager
    def in_workers(
        self, documents: Iterable[Document], output: StrPath | None, *more: object
    ) -> Iterator[Iterator[Document]]:
        """What is done is noted beside the output until the block succeeds. `more` goes into the key."""
        path = output_path(output)
        is_stored = path is not None and (not path.exists() or path.is_file() or path.is_dir())
        with journal_for(path) if path and is_stored else nullcontext() as journal:
            yield tag_in_workers(documents, self.load, self._workers, self.key(*more), journal)


def _unpickled(job: bytes, key: str) -> Tagger:
    return _loaded(job, key, os.getpid())  # A forked process has none of its parent's threads.


@lru_cache(2)
def _loaded(job: bytes, key: str, process: int) -> Tagger:
    return pickle.loads(job).tagger()


def _absolute(location: StrPath | None) -> StrPath | None:
    """Ray's actors have another working folder. A hub name or a URL stays as it is."""
    return os.path.abspath(location) if location and Path(location).exists() else location  # noqa: PTH100
