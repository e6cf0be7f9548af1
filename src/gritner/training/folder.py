"""Setting up a new model's folder with all that stays the same during training."""

import shutil
from dataclasses import asdict
from pathlib import Path

from gritner.knowledge.base import KnowledgeBase
from gritner.knowledge.builtin import builtin_lexicon
from gritner.knowledge.gazetteer import Gazetteer
from gritner.knowledge.names import stored_names
from gritner.model.files import GAZETTEER, LEXICON
from gritner.model.manifest import ModelManifest
from gritner.model.source import ModelSource
from gritner.repairing.adaptation import adapt
from gritner.training.corpus import Sentence, as_documents, some_of
from gritner.training.recipe import Recipe
from gritner.training.run import Run

ADAPTED_WORDS_A_MINUTE = 25_000  # Of the time allowed, so that adapting takes under a tenth of it.
MIN_ADAPTED_WORDS = 500


def set_up(folder: Path, run: Run) -> None:
    source, recipe, kb = run.source, run.recipe, KnowledgeBase(run.kb) if run.kb else None
    for path in () if recipe.rank else source.tokenizer_files():
        shutil.copyfile(path, folder / path.name)
    lexicon_key = None
    if "repair" in recipe.parts and recipe.language:
        lexicon_key = kb.lexicon_key if kb else source.manifest.knowledge_base if source.manifest else None
        _write_lexicon(folder / LEXICON, source, recipe, recipe.language, kb, run.train)
        if kb and kb.manifest.names and {"hints", "names"} <= set(recipe.parts):
            Gazetteer.of(stored_names(kb.path)).save(folder / GAZETTEER)
    if source.manifest and source.manifest.names:  # Its hints were learnt for these.
        shutil.copyfile(source.folder / GAZETTEER, folder / GAZETTEER)
    manifest = ModelManifest(
        is_finished=False,
        run=run.key(),
        language=recipe.language,
        repair="repair" in recipe.parts,
        names=(folder / GAZETTEER).exists(),
        recipe=asdict(recipe),
        hint_layer=recipe.hint_layer,
        knowledge_base=lexicon_key,
    )
    run.views.set_up(folder, manifest, run.train).save(folder)


def _write_lexicon(
    folder: Path,
    source: ModelSource,
    recipe: Recipe,
    language: str,
    kb: KnowledgeBase | None,
    train: list[Sentence],
) -> None:
    """A copy, so that the model tags alike wherever it goes, and whatever becomes of the original."""
    if kb:
        original = kb.lexicon_folder
    elif source.manifest and source.manifest.repair and source.manifest.language == language:
        original = source.folder / LEXICON
    else:
        original = builtin_lexicon(language).folder
    shutil.copytree(original, folder, copy_function=shutil.copyfile)
    text = some_of(train, ADAPTED_WORDS_A_MINUTE * recipe.minutes) if recipe.minutes else train
    words = sum(word.isalpha() for sentence in text for word in sentence.words)
    if "adaptation" in recipe.parts and words > MIN_ADAPTED_WORDS:
        adapt(folder, lambda: as_documents(text))
