"""Checking names and labels in a browser."""

from functools import partial
from typing import Annotated

from gritner.api.arguments import Inputs
from gritner.api.linking import LinkSettings
from gritner.api.tagging import make_tagger
from gritner.formats import options
from gritner.formats.options import ReadOptions
from gritner.labels.settings import ChoiceSettings
from gritner.options import Help, with_settings
from gritner.research.settings import ContextSettings
from gritner.settings import TagSettings
from gritner.storage import StrPath


@with_settings
def review(
    inputs: Inputs,
    *,
    decisions: Annotated[StrPath, Help("Every action is saved here. It is made if it is new.", "FILE")],
    queue: Annotated[
        options.Inputs, Help("What `audit` or `sample` wrote for this input.", "FILE", repeats=True)
    ] = (),
    tag: Annotated[
        bool | None, Help("Find the names first. Default: if the input has none, or with an option of tag.")
    ] = None,
    port: Annotated[int, Help("0 picks a free one.")] = 0,
    browser: Annotated[bool, Help("Open the app in your browser. Default: on.")] = True,
    choosing: ChoiceSettings,
    linking: LinkSettings,
    tagging: TagSettings,
    reading: ReadOptions,
) -> None:
    """Check and correct names in a local web app, until interrupted."""
    from gritner.formats.reading import paths_in
    from gritner.reviewing.collection import Sources, collection_of
    from gritner.reviewing.server import serve

    names, queues, lists = map(paths_in, (inputs, queue, linking.authority))
    sources = Sources(names, queues, lists, linking.id_column, tag, tagging, reading, choosing)
    serve(
        collection_of(sources, decisions, partial(make_tagger, context=ContextSettings())),
        decisions,
        port,
        browser,
    )
