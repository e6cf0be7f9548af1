"""MediaWiki XML exports, such as Wikipedia's dumps."""

import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from lxml import etree

from gritner.errors import InputError
from gritner.formats.source import Source
from gritner.formats.xml import root_name
from gritner.knowledge.passages import Passage, split_paragraph
from gritner.knowledge.wikitext import paragraphs_of
from gritner.parallel import batched, ordered_map, usable_cores

BATCH_CHARACTERS = 500_000
_HIDDEN_NAMESPACES = {"-2": "media", "6": "file", "14": "category"}  # The English names work on every wiki.


class Article(NamedTuple):
    title: str
    wikitext: str
    hidden: frozenset[str]


def is_dump(source: Source) -> bool:
    return root_name(source) == "mediawiki"


def _articles(source: Source) -> Iterator[Article]:
    """The last revision of each page in the main namespace, redirects aside."""
    hidden = frozenset({"image", *_HIDDEN_NAMESPACES.values()})
    wikitext, place, line = "", "before its first page", None
    remedy = "download or export it again"
    try:
        with source.open() as stream:
            tags = ("{*}namespace", "{*}revision", "{*}page")
            for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
                name = etree.QName(element).localname
                if name == "namespace" and element.get("key") in _HIDDEN_NAMESPACES:
                    hidden |= {(element.text or "").lower()}
                elif name == "revision":
                    wikitext = element.findtext("{*}text", "")
                    element.clear()
                elif name == "page":
                    title = " ".join(element.findtext("{*}title", "").split())
                    in_main = element.findtext("{*}ns", "0").strip() == "0"
                    redirects = element.find("{*}redirect") is not None or wikitext[:9].upper() == "#REDIRECT"
                    if in_main and not redirects:
                        yield Article(title, wikitext, hidden)
                    wikitext, place, line = "", f"after the page {title!r}", element.sourceline
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        problem = f"the dump is cut short or damaged {place} ({error.msg}); {remedy}"
        raise source.error(problem, error.lineno) from error
    except InputError as error:
        raise source.error(f"{error.problem}: it breaks off {place}; {remedy}", line) from error


def _parse(batch: list[Article], language: str) -> list[Passage]:
    return [
        passage
        for title, wikitext, hidden in batch
        for text, links in paragraphs_of(wikitext, hidden)
        for passage in split_paragraph(title, text, language, links)
    ]


def read_dump(source: Source, language: str) -> Iterator[Passage]:
    """The passages in the dump's order. Parsing wikitext is the slow part, so each core takes a share."""
    batches = batched(_articles(source), BATCH_CHARACTERS, lambda article: len(article.wikitext))
    first = list(islice(batches, 2))
    # Ctrl-C is for the main process to handle.
    pool = partial(ProcessPoolExecutor, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    workers = usable_cores() if len(first) > 1 else 1
    for passages in ordered_map(partial(_parse, language=language), chain(first, batches), workers, pool):
        yield from passages
