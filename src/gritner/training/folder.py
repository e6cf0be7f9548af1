"""Setting up a new model's folder with all that stays the same during training."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gritner.knowledge.base import KnowledgeBase
from gritner.knowledge.builtin import builtin_lexicon
from gritner.knowledge.gazetteer import Gazetteer
from gritner.knowledge.names import stored_names
from gritner.model.source import FORMAT, GAZETTEER, KIND, LEXICON, SENTENCES, ModelSource
from gritner.repair.adaptation import adapt
from gritner.retrieval.model_context import write_own_sentences
from gritner.storage import MANIFEST, StrPath, replacing, write_manifest
from gritner.training.corpus import Sentence, as_documents, some_of
from gritner.training.recipe import Recipe

ADAPTED_WORDS_A_MINUTE = 25_000  # Of the time allowed, so that adapting takes under a tenth of it.
MIN_ADAPTED_WORDS = 500


def set_up(
    folder: Path, source: ModelSource, recipe: Recipe, kb: StrPath | None, train: list[Sentence], run: str
) -> None:
    for path in source.tokenizer_files():
        shutil.copyfile(path, folder / path.name)
    manifest: dict[str, Any] = {
        "is_finished": False,
        "run": run,
        "language": recipe.language,
        "repair": "repair" in recipe.parts,
        "hint_layer": recipe.hint_layer,
        "recipe": asdict(recipe),
    }
    if manifest["repair"]:
        base = KnowledgeBase(kb) if kb else None
        manifest["knowledge_base"] = base.lexicon_key if base else source.manifest.get("knowledge_base")
        _write_lexicon(folder / LEXICON, source, recipe, base, train)
        if base and base.manifest["names"] and {"hints", "names"} <= set(recipe.parts):
            Gazetteer.of(stored_names(base.path)).save(folder / GAZETTEER)
    if source.manifest.get("names"):  # Its hints were learnt for these.
        shutil.copyfile(source.folder / GAZETTEER, folder / GAZETTEER)
    if recipe.retriever:
        manifest["retrieval"] = {
            "retriever": recipe.retriever,
            "context": recipe.context,
            "subtokens": recipe.context_subtokens,
        }
    if recipe.retriever == "self":
        write_own_sentences(folder / SENTENCES, (sentence.text for sentence in train), recipe.language)
    write_manifest(folder, KIND, FORMAT, manifest | {"names": (folder / GAZETTEER).exists()})


def _write_lexicon(
    folder: Path, source: ModelSource, recipe: Recipe, kb: KnowledgeBase | None, train: list[Sentence]
) -> None:
    """A copy, so that the model tags alike wherever it goes, and whatever becomes of the original."""
    if kb:
        original = kb.lexicon_folder
    elif source.manifest.get("repair") and source.manifest["language"] == recipe.language:
        original = source.folder / LEXICON
    else:
        original = builtin_lexicon(recipe.language).folder
    shutil.copytree(original, folder, copy_function=shutil.copyfile)
    text = some_of(train, ADAPTED_WORDS_A_MINUTE * recipe.minutes) if recipe.minutes else train
    words = sum(word.isalpha() for sentence in text for word in sentence.words)
    if "adaptation" in recipe.parts and words > MIN_ADAPTED_WORDS:
        adapt(folder, lambda: as_documents(text))


def update_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    with replacing(folder / MANIFEST) as draft:
        write_manifest(draft.parent, KIND, FORMAT, manifest)
