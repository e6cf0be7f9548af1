"""From a page's wikitext to its paragraphs of prose, with their links."""

import re
from collections.abc import Collection, Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from gritner.knowledge.passages import Link

MIN_ITEM_CHARACTERS = 40  # Shorter list items are labels and links rather than prose.

# Marks that carry links and list items through the cleaning. XML cannot hold these characters.
_OPEN, _ANCHOR, _CLOSE, _ITEM = "\x01\x02\x03\x04"
_LINK = re.compile(f"{_OPEN}([^\x01-\x03]*){_ANCHOR}([^\x01-\x03]*){_CLOSE}([a-zß-öø-ÿа-я]*)")
_MARKS = re.compile("[\x00-\x04\ud800-\udfff]")
_ITEM_LINE = re.compile(f"{_ITEM}.*")
_LEFTOVER = re.compile(r"'{2,}|__[A-Z]+__|^[ \t]*(?:\{\||[|!]).*", re.MULTILINE)
_EMPTIED_BRACKETS = re.compile(r" ?\([ ,;]*\)|(?<=\()[ ,;]+")
_PICTURE = re.compile(r":.*\.(?:jpe?g|png|gif|svg|tiff?|og[gv]|webm|pdf)$", re.IGNORECASE)
_LANGUAGE = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):")
_NOT_PROSE = frozenset(
    {"ref", "references", "table", "gallery", "imagemap", "timeline", "math", "chem", "score", "hiero"}
    | {"graph", "mapframe", "source", "syntaxhighlight", "pre", "includeonly", "templatedata"}
)
# Templates are not expanded. These common ones stand inside sentences, so some of their arguments are kept.
_KEPT_ARGUMENTS = {"convert": ("1", "2"), "cvt": ("1", "2"), "lang": ("2",), "nowrap": ("1",)}


def _render_link(link: nodes.Wikilink, hidden: Collection[str]) -> str:
    title = " ".join(link.title.strip_code().split())
    prefix, colon, _ = title.partition(":")
    if colon and (
        prefix.strip().lower() in hidden
        or _PICTURE.search(title)
        or (not link.text and _LANGUAGE.match(title))
    ):
        return ""
    title = _MARKS.sub("", title.lstrip(":"))
    shown = _LINK.sub(r"\2\3", _render(link.text, hidden)) if link.text else title
    anchor = " ".join(_MARKS.sub("", shown).replace("'''", "").replace("''", "").split())
    target = title.partition("#")[0].replace("_", " ").strip()
    return f"{_OPEN}{target[0].upper()}{target[1:]}{_ANCHOR}{anchor}{_CLOSE}" if target and anchor else anchor


def _render_node(node: nodes.Node, hidden: Collection[str]) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.Wikilink():
            return _render_link(node, hidden)
        case nodes.HTMLEntity():
            return _MARKS.sub("", node.normalize())
        case nodes.Heading():
            return "\n\n"
        case nodes.ExternalLink() if node.title:
            return _render(node.title, hidden)
        case nodes.Template():
            kept = _KEPT_ARGUMENTS.get(str(node.name).strip().lower(), ())
            return " ".join(_render(node.get(name).value, hidden) for name in kept if node.has(name))
        case nodes.Tag():
            name = str(node.tag).strip().lower()
            if name in _NOT_PROSE:
                return ""
            lead = _ITEM if name in ("li", "dt", "dd") else " " if name in ("br", "p", "div") else ""
            return lead + (_render(node.contents, hidden) if node.contents else "")
    return ""


def _render(code: Wikicode, hidden: Collection[str]) -> str:
    return "".join(_render_node(node, hidden) for node in code.nodes)


def _lift_links(marked: str) -> tuple[str, list[Link]]:
    text, links, done = "", [], 0
    for match in _LINK.finditer(marked):
        target, anchor, trail = match.groups()  # [[apple]]s has the anchor "apples".
        text += _MARKS.sub("", marked[done : match.start()])
        links.append((len(text), len(text) + len(anchor + trail), target))
        text += anchor + trail
        done = match.end()
    return text + _MARKS.sub("", marked[done:]), links


def paragraphs_of(wikitext: str, hidden: Collection[str]) -> Iterator[tuple[str, list[Link]]]:
    """`hidden` has the namespaces, in lower case, whose links do not show in the text."""
    marked = _LEFTOVER.sub("", _render(mwparserfromhell.parse(wikitext, skip_style_tags=True), hidden))
    for block in re.split(r"\n\s*\n", _ITEM_LINE.sub(r"\n\n\g<0>\n\n", marked)):
        text, links = _lift_links(_EMPTIED_BRACKETS.sub("", " ".join(block.replace(_ITEM, " ").split())))
        if any(map(str.isalpha, text)) and (_ITEM not in block or len(text) >= MIN_ITEM_CHARACTERS):
            yield text, links
