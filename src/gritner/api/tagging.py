"""Loading a tagger, and tagging files."""

from collections.abc import Iterable, Iterator
from functools import cache

from gritner.api.files import process
from gritner.api.repairing import Keep, check_scope, make_repairer
from gritner.document import Document
from gritner.errors import GritnerError
from gritner.formats import Inputs
from gritner.model.classifier import Classifier
from gritner.model.source import DEFAULT_MODEL, find_model
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.repair.reading import as_written
from gritner.storage import StrPath
from gritner.tagger import Tagger

MULTILINGUAL_MODEL = "Davlan/bert-base-multilingual-cased-ner-hrl"


def load(
    model: StrPath | None = None,
    *,
    kb: StrPath | None = None,
    repair: bool = True,
    scope: str = "document",
    language: str | None = None,
    keep: Keep = None,
    min_confidence: float = 0.0,
    threads: int | None = None,
) -> Tagger:
    """A tagger from a Hugging Face token classifier, given by name or folder.

    `kb` is a knowledge base for repair to draw on. `keep` is a file of words, or the words themselves,
    that repair must not change. With `scope="sentence"`, each sentence is handled alone.
    """
    check_scope(scope)
    if not 0 <= min_confidence <= 1:
        raise GritnerError(f"--min-confidence must be between 0 and 1, not {min_confidence}.")
    if threads is not None and threads < 1:
        raise GritnerError(f"--threads must be at least 1, not {threads}.")
    if not repair and kb is not None:
        raise GritnerError("A knowledge base serves repair, so --kb cannot go with --no-repair.")
    source = find_model(model or DEFAULT_MODEL)
    read = make_repairer(kb, language, keep).read if repair else as_written
    threads = threads or usable_cores()

    @cache
    def notice_language() -> None:
        if source.name == DEFAULT_MODEL:
            log.warning(
                f"{DEFAULT_MODEL} knows only English, and this text is in another language. Choose a model "
                f"for that language, such as --model {MULTILINGUAL_MODEL}, and name it with --language."
            )

    if language not in (None, "en"):
        notice_language()
    return Tagger(Classifier(source, threads), read, scope, min_confidence, threads, notice_language)


def tag(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    model: StrPath | None = None,
    kb: StrPath | None = None,
    repair: bool = True,
    scope: str = "document",
    language: str | None = None,
    keep: Keep = None,
    min_confidence: float = 0.0,
    threads: int | None = None,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
) -> None:
    """Find the entities in files, folders or standard input. The options are those of `load` and `read`."""

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        tagger = load(
            model,
            kb=kb,
            repair=repair,
            scope=scope,
            language=language,
            keep=keep,
            min_confidence=min_confidence,
            threads=threads,
        )
        return tagger.pipe(documents)

    process(
        inputs,
        output,
        transform,
        from_=from_,
        to=to,
        lines=lines,
        language=language or "en",
        ignore_labels=True,
    )
