"""Markdown, with tables, footnotes and front matter. It is read through the HTML that it stands for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.documents import html
from gritner.formats.documents.builder import LANGUAGE, TextBuilder, given
from gritner.formats.limits import MAX_MARKDOWN_DEPTH
from gritner.formats.source import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{1,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_KEY = re.compile(r"[\w.-]+")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.tasklists import tasklists_plugin

    # Line ends are kept, since notes often list names a line each, without any markup.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": MAX_MARKDOWN_DEPTH})
    parser.enable(["table", "strikethrough"]).use(tasklists_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    for mark in ("footnote_ref", "footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(mark, lambda *_: "")
    return parser


def _without_front_matter(markup: str) -> tuple[dict[str, str], str]:
    """Prose between two rules looks the same, but is no mapping."""
    import yaml

    if match := _FRONT_MATTER.match(markup):
        with suppress(yaml.YAMLError, RecursionError):
            fields = yaml.load(match[1], yaml.BaseLoader)  # It makes only strings, lists and dicts.
            if isinstance(fields, dict) and all(map(_KEY.fullmatch, fields)):
                named = {LANGUAGE if key in ("lang", "language") else key: fields[key] for key in fields}
                return given({key: _flat(value) for key, value in named.items()}), markup[match.end() :]
    return {}, markup


def _flat(value: object) -> str | None:
    values = value if isinstance(value, list) else [value]
    return ", ".join(dict.fromkeys(one for one in values if isinstance(one, str)))


def read(source: Source) -> Iterator[Document]:
    fields, markup = _without_front_matter(re.sub(r"\r\n?", "\n", source.read_text()))
    parser, text = _parser(), TextBuilder()
    tokens = parser.parse(markup)
    if any(token.level >= MAX_MARKDOWN_DEPTH - 1 for token in tokens):  # The parser drops what lies deeper.
        raise source.error(f"its lists or quotations are nested more than {MAX_MARKDOWN_DEPTH} deep")
    root = html.without_unseen(html.parse(parser.renderer.render(tokens, parser.options, {}), source))
    html.add_text(root, text)
    yield text.document(source, given({"title": root.xpath("string((//h1)[1])")}) | fields)


FORMAT = Format("markdown", (".md", ".markdown"), read=read)
