"""Loading a tagger, and tagging files."""

import hashlib
import inspect
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gritner.api.files import check_apart, process
from gritner.api.repairing import Keep, check_scope, keep_file, kept_words, make_repairer
from gritner.document import Document
from gritner.errors import GritnerError, check_positive
from gritner.formats import Inputs
from gritner.formats.writing import output_path
from gritner.hints import Hinter
from gritner.knowledge.base import KnowledgeBase, is_url
from gritner.model.classifier import Classifier
from gritner.model.source import DEFAULT_MODEL, SENTENCES, ModelSource, find_model
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.repair.reading import Reader, as_written
from gritner.retrieval.model_context import ContextFinder, gold_context, retrieved_context
from gritner.storage import MANIFEST, StrPath
from gritner.tagger import Tagger

MULTILINGUAL_MODEL = "Davlan/bert-base-multilingual-cased-ner-hrl"


def load(
    model: StrPath | None = None,
    *,
    kb: StrPath | None = None,
    repair: bool | None = None,
    scope: str = "document",
    language: str | None = None,
    keep: Keep = None,
    min_confidence: float = 0.0,
    threads: int | None = None,
    retrieve: bool = True,
    gold: StrPath | None = None,
) -> Tagger:
    """A tagger from a trained model or a Hugging Face token classifier, given by name or folder.

    `kb` is a knowledge base for repair to draw on. `keep` is a file of words, or the words themselves,
    that repair must not change. With `scope="sentence"`, each sentence is handled alone.
    `retrieve` and `gold` are for a model that was trained with one of the paper's retrievers.
    """
    check_scope(scope)
    if not 0 <= min_confidence <= 1:
        raise GritnerError(f"--min-confidence must be between 0 and 1, not {min_confidence}.")
    check_positive(threads=threads)
    source = find_model(model or DEFAULT_MODEL)
    if not source.manifest.get("is_finished", True):
        log.warning(f"{source.name} is a checkpoint of a run that has not finished.")
    find_contexts = _context_finder(source, kb, gold) if retrieve else None
    if repair is None:
        repair = source.manifest.get("repair", True)
    if not repair and kb is not None and "retrieval" not in source.manifest:
        raise GritnerError("A knowledge base serves repair, so --kb cannot go with --no-repair.")
    read = make_repairer(kb, language, keep, source).read if repair else as_written
    return make_tagger(source, read, scope, min_confidence, threads, language, find_contexts)


def make_tagger(
    source: ModelSource,
    read: Reader,
    scope: str = "document",
    min_confidence: float = 0.0,
    threads: int | None = None,
    language: str | None = None,
    find_contexts: ContextFinder | None = None,
) -> Tagger:
    @cache
    def notice_language() -> None:
        if source.name == DEFAULT_MODEL:
            log.warning(
                f"{DEFAULT_MODEL} knows only English, and this text is in another language. Choose a model "
                f"for that language, such as --model {MULTILINGUAL_MODEL}, and name it with --language."
            )

    if language not in (None, "en"):
        notice_language()
    threads = threads or usable_cores()
    classifier, hinter = Classifier(source, threads), Hinter.of(source)
    return Tagger(classifier, read, scope, min_confidence, threads, notice_language, hinter, find_contexts)


def _context_finder(source: ModelSource, kb: StrPath | None, gold: StrPath | None) -> ContextFinder | None:
    """For a model trained with a retriever, if what that retriever needs was given."""
    settings = source.manifest.get("retrieval", {})
    retriever = settings.get("retriever")
    if gold is not None and retriever != "gold":
        raise GritnerError("--gold is for a model that was trained with --retriever gold.")
    if gold is not None:
        return gold_context(gold, "--gold")
    if retriever == "self":
        return retrieved_context(source.folder / SENTENCES, retriever, settings["context"])
    if retriever in ("bm25", "dense") and kb is not None:
        return retrieved_context(kb, retriever, settings["context"])
    if retriever:
        log.info(
            f"Tagging without retrieval, since there is no {'--gold' if retriever == 'gold' else '--kb'}."
        )
    return None


def text_language(options: dict[str, Any]) -> str:
    """For `load`'s options: the language given, or else the knowledge base's or the trained model's."""
    if options.get("language"):
        return str(options["language"])
    if options.get("kb") and not is_url(options["kb"]):
        return KnowledgeBase(options["kb"]).language
    is_trained = options.get("model") and (Path(options["model"]) / MANIFEST).is_file()
    return str(find_model(options["model"]).manifest["language"]) if is_trained else "en"


def job_key(options: dict[str, Any], *more: object) -> str:
    """For `load`'s options. It changes whenever the same text might be tagged otherwise."""
    (bound := inspect.signature(load).bind(**options)).apply_defaults()
    options = bound.arguments
    source, kb = find_model(options["model"] or DEFAULT_MODEL), options["kb"]
    settled = options | {
        "model": (source.fingerprint(), source.manifest),
        "kb": kb if not kb or is_url(kb) else KnowledgeBase(kb).lexicon_key,
        "keep": kept_words(options["keep"]),
        "min_confidence": float(options["min_confidence"]),
        "threads": None,
    }
    return hashlib.sha256(ascii([version("gritner"), sorted(settled.items()), *more]).encode()).hexdigest()


def tag(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    workers: int | None = None,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
    **options: Any,
) -> None:
    """Find the entities in files, folders or standard input. The options are those of `load` and `read`.

    With `workers`, that many processes share the work, and a rerun after a kill goes on where it stopped.
    """
    check_positive(workers=workers)
    check_apart(output, options.get("gold"), keep_file(options.get("keep")))
    if workers and options.get("gold"):
        raise GritnerError("--gold is read in step with the input, so it cannot go with --workers.")
    with ExitStack() as stack:

        def transform(documents: Iterable[Document]) -> Iterator[Document]:
            if workers is None:
                return load(**options).pipe(documents)
            return _in_workers(documents, options, workers, output_path(output), stack)

        language = text_language(options)
        process(
            inputs, output, transform, from_=from_, to=to, lines=lines, language=language, ignore_labels=True
        )


def _in_workers(
    documents: Iterable[Document],
    options: dict[str, Any],
    workers: int,
    output: Path | None,
    stack: ExitStack,
) -> Iterator[Document]:
    from gritner.serving.journal import journal_for
    from gritner.serving.workers import tag_in_workers

    threads = options.get("threads")
    shared: dict[str, Any] = {
        "keep": kept_words(options.get("keep")),
        "threads": max(usable_cores() // workers, 1) if threads is None else threads,
    }
    is_stored = output is not None and (not output.exists() or output.is_file() or output.is_dir())
    journal = stack.enter_context(journal_for(output)) if output and is_stored else None
    return tag_in_workers(
        documents, partial(load, **options | shared), workers, job_key(options | shared), journal
    )
