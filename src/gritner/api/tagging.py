"""Loading a tagger, and tagging or repairing files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from gritner.api.arguments import Inputs, Output
from gritner.api.files import process
from gritner.api.linking import LinkSettings
from gritner.document import Document
from gritner.errors import GritnerError, check_positive, option
from gritner.formats.options import AS_INPUT, ReadOptions, WriteOptions
from gritner.options import Help, with_settings
from gritner.research.settings import ContextSettings
from gritner.settings import Model, RepairSettings, TagSettings

if TYPE_CHECKING:
    from gritner.tagger import Tagger


@with_settings
def load(model: Model = None, *, tagging: TagSettings, context: ContextSettings) -> "Tagger":
    """A tagger from a trained model or a Hugging Face token classifier, given by name or folder."""
    from gritner.serving.jobs import Job

    return Job(partial(make_tagger, context=context), replace(tagging, model=model)).tagger()


def make_tagger(tagging: TagSettings, context: ContextSettings) -> "Tagger":
    from gritner.model.source import find_tagger
    from gritner.pipeline import model_tagger

    source = find_tagger(tagging)
    if context.gold or (source.manifest and source.manifest.retrieval):
        from gritner.research.tagging import retrieval_tagger

        return retrieval_tagger(source, tagging, context)
    return model_tagger(source, tagging)


@with_settings
def tag(
    inputs: Inputs,
    output: Output = None,
    *,
    workers: Annotated[int | None, Help("Processes. With this and an output, a rerun resumes.", "N")] = None,
    tagging: TagSettings,
    linking: LinkSettings,
    context: ContextSettings,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Find people, places, organisations and other names."""
    from gritner.knowledge.names import typed_lists
    from gritner.language import tagged_language

    check_positive(workers=workers)
    if workers and context.gold:
        raise GritnerError(
            f"{option('gold')} is read in step with the input, so it cannot go with {option('workers')}."
        )
    with ExitStack() as stack:

        def tagged(documents: Iterable[Document]) -> Iterator[Document]:
            if workers is None:
                return make_tagger(tagging, context).pipe(documents)
            from gritner.serving.jobs import Job

            job = Job(partial(make_tagger, context=context), tagging, workers)
            return stack.enter_context(job.in_workers(documents, output, context))

        def transform(documents: Iterable[Document]) -> Iterator[Document]:
            return linking.after_tagging(tagged(documents))

        reading = replace(reading, language=tagged_language(tagging), ignore_labels=True)
        lists = [one.path for one in typed_lists(tagging.names)]
        also_read = [context.gold, tagging.keep_file, *lists, *linking.files]
        process(inputs, output, transform, reading, writing, also_read=also_read)


@with_settings
def repair(
    inputs: Inputs,
    output: Output = None,
    *,
    repairing: RepairSettings,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Write the text as it was probably meant.

    Tokenised input keeps its tokens, and labels stay on them.
    """
    from gritner.language import fixed_language
    from gritner.pipeline import repaired

    repairing = replace(repairing, language_model=repairing.language_model is not False)
    transform = partial(repaired, settings=repairing)
    reading = replace(reading, language=fixed_language(repairing))
    process(inputs, output, transform, reading, writing, AS_INPUT, [repairing.keep_file])
