import copy
import re
from contextlib import ExitStack, closing

import pytest

from gritner import Document
from gritner.decisions.file import DecisionsFile
from gritner.reviewing.collection import Collection
from gritner.reviewing.lists import Query
from gritner.reviewing.requests import Request
from gritner.reviewing.session import Session

MARKED = re.compile(r"\[([^|\]]+)\|(\w+)(?:\|([^\]]+))?\]")


@pytest.fixture(scope="session")
def marked():
    """Makes a document from text such as "to [Bath|LOC] and [Bcth|LOC|group]"."""

    def make(text, id="a.txt", confidence=0.8):
        document, shift = Document(MARKED.sub(r"\1", text), id), 0
        for found in MARKED.finditer(text):
            start, shift = found.start() - shift, shift + len(found[0]) - len(found[1])
            fields = {"confidence": confidence, "group": found[3]}
            document.entities.append(document.entity(start, start + len(found[1]), found[2], **fields))
        return document

    return make


class Desk:
    """The app without its browser."""

    def __init__(self, documents, path, **options):
        self.documents, self.path = documents, path
        collection = Collection(**{"read": lambda: copy.deepcopy(documents)} | options)
        self.session = Session(collection, DecisionsFile(path, create=True))
        self.session.start()
        self.session.wait()

    def close(self):
        self.session.close()

    def screen(self, **query):
        return self.session.screen(Query(**query))

    def place(self, words, nth=0):
        found = [
            (at, *one.span())
            for at, each in enumerate(self.documents)
            for one in re.finditer(words, each.text)
        ]
        return dict(zip(("document", "start", "end"), found[nth], strict=True))

    def id(self, words, nth=0):
        return "{document}-{start}-{end}".format(**self.place(words, nth))

    def entry(self, words, nth=0):
        return self.screen(mention=self.id(words, nth))["row"]

    def do(self, action, words=None, nth=0, **details):
        return self.session.act(Request(action, self.id(words, nth) if words else "", **details))


@pytest.fixture
def desk(tmp_path):
    with ExitStack() as stack:
        yield lambda *documents, name="d.db", **options: stack.enter_context(
            closing(Desk(list(documents), tmp_path / name, **options))
        )
