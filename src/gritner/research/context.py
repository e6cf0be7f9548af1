"""Where a model trained with the paper's retrieval view gets each sentence's context."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

from gritner.errors import GritnerError, InputError, option
from gritner.formats.options import ReadOptions
from gritner.formats.reading import documents_in
from gritner.knowledge.passages import MAX_SENTENCE_CHARACTERS, Passage
from gritner.knowledge.store import write_sentences
from gritner.model.windows import Window, WindowCutter
from gritner.retrieval.context_cache import contexts, look_up
from gritner.retrieval.opening import open_retriever
from gritner.segment import stretches_of
from gritner.storage import StrPath

ContextFinder = Callable[[Sequence[str]], list[str]]


def with_context(window: Window, context: str, limit: int, cutter: WindowCutter) -> Window:
    """The paper's retrieval view. It is the context that is shortened to fit, never the sentence."""
    closing = cutter.subwords.closing
    room = min(limit, cutter.longest - len(window.ids) - len(closing))
    ids = cutter.subwords.of_text(context, room) if room > 0 else []
    return window._replace(ids=[*window.ids, *ids, *closing]) if ids else window


def write_own_sentences(folder: Path, sentences: Iterable[str], language: str) -> None:
    """As much of a knowledge base as self retrieval needs."""
    texts = (text.strip()[:MAX_SENTENCE_CHARACTERS] for text in dict.fromkeys(sentences))
    folder.mkdir()
    write_sentences(folder, (Passage("", text, [(0, len(text))]) for text in texts), language)


def retrieved_context(
    kb: StrPath, retriever: str, form: str, *, is_cached: bool = False, leave_out: bool = False
) -> ContextFinder:
    """The paper's top ten, by its whole-word BM25 if by BM25."""
    opened = open_retriever(kb, retriever, whole_words=retriever == "bm25")
    find = contexts if is_cached else look_up
    return lambda queries: [" ".join(hits) for hits in find(opened, queries, form, leave_out=leave_out)]


def gold_context(path: StrPath | None, name: str) -> ContextFinder:
    """An oracle: the clean text's sentences, in their order, whatever is asked."""
    if path is None:
        raise GritnerError(
            f"The gold retriever needs the same sentences without their noise, as {option(name)}."
        )
    sentences = (
        " ".join(document.token_texts(tokens))
        for document in documents_in(path, ReadOptions(ignore_labels=True))
        for stretch in stretches_of(document, "sentence")
        for tokens in stretch
    )

    def find(queries: Sequence[str]) -> list[str]:
        if len(found := list(islice(sentences, len(queries)))) < len(queries):
            raise InputError(path, "it has fewer sentences than the noisy text, so they cannot be paired")
        return found

    return find
