"""One run of the app: a collection, which is read while the person starts work, and its decisions file."""

import gc
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from gritner.decisions.decision import Action
from gritner.decisions.file import DecisionsFile
from gritner.decisions.groups import Link
from gritner.document import Candidate, Document, Entity, Page
from gritner.errors import GritnerError
from gritner.progress import log
from gritner.report.sheets import View
from gritner.reviewing.actions import outcome_of
from gritner.reviewing.collection import Collection
from gritner.reviewing.lists import Names, Query, listing
from gritner.reviewing.register import Register
from gritner.reviewing.requests import Request
from gritner.reviewing.screen import screen
from gritner.reviewing.shelf import Contents, Shelf, Stored, stored_mentions

if TYPE_CHECKING:
    from gritner.linking.authority import Authority
    from gritner.reviewing.coach import Coach

PATIENCE = 0.3  # Seconds. The first screen waits so long for the whole collection.
PAUSE = 1.5  # Seconds. Reading then rests so long, since it would hold up the first screen.
WORTH_SAVING = 3.0  # Seconds. A collection that is read faster leaves no copy in the cache.


class Session:
    def __init__(self, collection: Collection, file: DecisionsFile) -> None:
        self._collection, self._file = collection, file
        self._lock = threading.Lock()
        self._register = Register({}, [])
        self._authority: Authority | None = None
        self._coach: Coach | None = None
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._shelf = Shelf(collection.saved if collection.saved and collection.saved.exists() else None)
        self._synced: int | None = None  # The version of the file that the register obeys.
        self._doing: str | None = "Reading"
        self._problem: Exception | None = None
        self._has_begun, self._is_closed = threading.Event(), False
        self._rests_until = 0.0
        self._reader = threading.Thread(target=self._load, daemon=True)

    def start(self) -> None:
        """Returns once there is something to show. A small collection is whole by then."""
        self._reader.start()
        self._has_begun.wait()
        self.wait(None if self._collection.queues or self._collection.coach else PATIENCE)
        self._rests_until = time.monotonic() + PAUSE
        if self._problem:
            raise self._problem

    def wait(self, seconds: float | None = None) -> None:
        self._reader.join(seconds)

    def close(self) -> None:
        if self._coach:
            self._coach.stop()
        if self._follower.is_alive():
            self._follower.join()
        with self._lock:
            self._is_closed = True
            self._file.close()
            self._shelf.close()
        gc.unfreeze()

    def _load(self) -> None:
        interval = sys.getswitchinterval()
        sys.setswitchinterval(0.0005)  # A request waits so long for this thread after each system call.
        try:
            if self._shelf.is_saved:
                contents, documents = self._shelf.load()
                self._register.links = contents.links
                self._fill(documents)
                self._register.queues = contents.queues
            elif make_coach := self._collection.coach:
                self._begin_coaching(make_coach(self._read()))
            else:
                self._read()
            if lost := sum(len(one.rulings.lost) for one in self._register.documents):
                log.warning(f"Decisions left out, because their text has changed: {lost:,}")
            if self._collection.authority:
                self._doing = "Reading the authority list"
                (authority := self._collection.authority()).search("index")  # The first search is slow.
                self._authority = authority
        except Exception as error:
            self._fail(error)
        finally:
            sys.setswitchinterval(interval)
            self._doing = None
            self._has_begun.set()

    def _fail(self, error: Exception) -> None:
        self._problem = error
        if self._has_begun.is_set() and not self._is_closed:
            log.error(f"gritner: {error}", exc_info=not isinstance(error, GritnerError | OSError))

    def _begin_coaching(self, coach: "Coach") -> None:
        coach.update(self._current)
        self._register.queues.insert(0, coach.queue)
        self._coach = coach
        self._follower.start()

    def _follow(self) -> None:
        assert self._coach
        try:
            self._coach.follow(self._current)
        except Exception as error:
            self._fail(error)

    def _fill(self, documents: Iterable[Stored]) -> None:
        for stored in documents:
            with self._lock:
                _add(self._register, stored)
            self._has_begun.set()
            if (rest := self._rests_until - time.monotonic()) > 0:
                time.sleep(rest)
        with self._current() as register:
            register.summarise()

    def _read(self) -> list[Document]:
        """Names are listed by their spelling until all are read and can be grouped."""
        started, documents, stored = time.monotonic(), [], []

        def shelved() -> Iterator[Stored]:
            for document in self._collection.read():
                stored.append(self._shelf.store(document))
                entities = [replace(one, boxes=()) if one.boxes else one for one in document.entities]
                documents.append(replace(document, words=[], entities=entities))
                self._register.links.update(
                    one for one in _links(entities).items() if one[0] not in self._register.links
                )
                yield stored[-1]

        self._fill(shelved())
        queues = []
        if self._collection.queues:
            from gritner.reviewing.queue_files import read_queues

            queues = read_queues(self._collection.queues, documents)
        if self._collection.authority or not any(one.group for each in documents for one in each.entities):
            from gritner.linking.linker import link_documents

            self._doing = "Grouping the names"
            link_documents(documents, self._collection.authority() if self._collection.authority else None)
            stored = [
                one._replace(mentions=stored_mentions(own))
                for one, own in zip(stored, documents, strict=True)
            ]
            register = Register(_links(one for each in documents for one in each.entities), [])
            register.change(list(self._register.rulings.decisions.values()))
            for one in stored:
                _add(register, one)
            register.summarise()
            with self._lock:
                self._register, self._synced = register, None
        self._register.queues = queues
        is_worth_saving = time.monotonic() - started > WORTH_SAVING and not self._collection.skipped
        if self._collection.saved and is_worth_saving:
            with suppress(OSError):  # The next start will only be slower.
                self._shelf.save(Contents(self._register.links, queues), stored, self._collection.saved)
        return documents

    @contextmanager
    def _current(self) -> Iterator[Register]:
        """The register, with whatever another process has decided meanwhile."""
        with self._lock:
            if self._file.version() != self._synced:
                self._sync()
            self._register.settle()
            yield self._register

    def _sync(self) -> None:
        version, in_force, known = (
            self._file.version(),
            self._file.in_force(),
            self._register.rulings.decisions,
        )
        undone = [known[number] for number in known.keys() - in_force]
        self._register.change(self._file.decisions(in_force - known.keys()), undone)
        self._synced = version
        self._wake_coach()

    def _wake_coach(self) -> None:
        if self._coach:
            self._coach.wake()

    def screen(self, query: Query) -> View:
        with self._current() as register:
            doing = self._doing and f"{self._doing}: {len(register.pages):,} pages"
            errors = [self._problem] if self._problem else self._collection.skipped
            problem = f"Not everything could be read; the terminal has all. {errors[0]}" if errors else None
            view = screen(register, self._shelf, query)
            if self._coach and query.view == "0" and "row" in view:
                self._coach.note_shown(int(view["row"]["id"]))
            return view | {"doing": doing, "problem": problem}

    def act(self, request: Request) -> View:
        """The action is on the disk before this returns."""
        with self._current() as register:
            rows = listing(register, request.view)
            passage = None if (item := rows.find(request.row)) is None else rows.passage(item)
            summary, decisions, mention = outcome_of(register, request, passage, self._record)
            action = self._file.record(summary, decisions)
            register.change(decisions)
            self._wake_coach()
        return action._asdict() | {"mention": mention}

    def set_undone(self, number: int | None, undone: bool) -> Action:
        with self._lock:
            if (action := self._file.set_undone(number, undone)) is None:
                raise GritnerError(f"There is nothing to {'undo' if undone else 'redo'}.")
            self._sync()
        return action

    def entries(self, query: Query) -> list[View]:
        with self._current() as register:
            return Names(register).to_merge_with(query)

    def records(self, search: str) -> list[View]:
        return [one._asdict() for one in self._authority.search(search)] if self._authority else []

    def page(self, document: int, sheet: int) -> Page | None:
        with suppress(IndexError):
            return self._register.documents[document].stored.sheets[sheet].page
        return None

    def _record(self, ref: str) -> Candidate | None:
        return record.candidate() if self._authority and (record := self._authority.get(ref)) else None


def _links(entities: Iterable[Entity]) -> dict[str, Link]:
    links: dict[str, Link] = {}
    for one in entities:
        if one.group and (one.ref or one.candidates) and one.group not in links:
            links[one.group] = Link.of(one)
    return links


def _add(register: Register, stored: Stored) -> None:
    before = register.total
    register.add(stored)
    if register.total // 20_000 > before // 20_000:
        # Or each full pass of the garbage collector, over a million mentions, would stall a request.
        gc.collect()
        gc.freeze()
