"""Writing repaired text."""

import os
from collections.abc import Iterable, Iterator

from gritner.api.files import AS_INPUT, check_apart, process
from gritner.document import Document
from gritner.errors import GritnerError
from gritner.formats import Inputs, open_text
from gritner.knowledge.base import KnowledgeBase
from gritner.knowledge.builtin import builtin_lexicon
from gritner.model.source import LEXICON, ModelSource
from gritner.parallel import usable_cores
from gritner.progress import counter
from gritner.repair.adaptation import adapted_repairer
from gritner.repair.repairer import Repairer
from gritner.repair.stretches import read_stretches
from gritner.rewriting import rewritten
from gritner.segment import SCOPES, split_words
from gritner.storage import StrPath

Keep = StrPath | Iterable[str] | None


def make_repairer(
    kb: StrPath | None, language: str | None, keep: Keep, model: ModelSource | None = None
) -> Repairer:
    """A trained model has its own lexicon, which includes the knowledge base that it was trained with."""
    own = model.manifest if model else {}
    if kb is None:
        language = language or own.get("language", "en")
        is_own = language == own.get("language")
    else:
        base = KnowledgeBase(kb)
        base.checked_language(language)
        is_own = base.lexicon_key == own.get("knowledge_base")
    if model and is_own and own["repair"]:
        return adapted_repairer(model.folder / LEXICON, kept_words(keep))
    if kb is None:
        return Repairer(builtin_lexicon(language or "en"), kept_words(keep))
    return adapted_repairer(base.lexicon_folder, kept_words(keep))


def language_of(language: str | None, kb: StrPath | None) -> str:
    return (language or "en") if kb is None else KnowledgeBase(kb).checked_language(language)


def keep_file(keep: Keep) -> StrPath | None:
    return keep if isinstance(keep, str | os.PathLike) else None


def kept_words(keep: Keep) -> list[str]:
    if isinstance(keep, str | os.PathLike):
        with open_text(keep) as file:
            keep = list(file)
    return [word for entry in keep or () for word in (*entry.split(), *split_words(entry))]


def check_scope(scope: str) -> None:
    if scope not in SCOPES:
        raise GritnerError(f"--scope is {' or '.join(SCOPES)}, not {scope!r}.")


def repair(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    kb: StrPath | None = None,
    scope: str = "document",
    language: str | None = None,
    keep: Keep = None,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
) -> None:
    """Write the text as it was probably meant. Tokenised input keeps its tokens, and labels stay on them."""
    check_scope(scope)
    check_apart(output, keep_file(keep))

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        read, repairs = make_repairer(kb, language, keep).read, []
        with counter("Repairing", "words") as advance:
            for stretch in read_stretches(documents, read, scope, usable_cores()):
                repairs += stretch.reading.repairs
                advance(stretch.size)
                if not stretch.sentences:
                    yield rewritten(stretch.document, repairs)
                    repairs = []

    process(
        inputs,
        output,
        transform,
        from_=from_,
        to=to,
        lines=lines,
        language=language_of(language, kb),
        default_to=AS_INPUT,
    )
