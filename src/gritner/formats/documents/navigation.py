"""Which parts of a web page belong to the site, and not to the page.

Links alone are no sign, as a list of staff may be all links. The page has to mark the part too.
"""

import re

from lxml import etree

from gritner.formats.documents.builder import tags
from gritner.formats.xml import Element

_ROLES = tags("navigation menu menubar search contentinfo")
_BLOCKS = tags("div ul ol dl p table td section form aside header footer")
_NAVIGATION = re.compile(r"(?<![a-z])(?:nav(?!y|al)|skip|shar(?:e|ing)(?!h)|social|related)|menu|breadcrumb")
_MARGIN = re.compile(r"aside|sidebar|header|footer")  # In an article, these hold its byline and its notes.


def _is_main(element: Element) -> bool:
    return bool(element.tag == "main" or element.get("role") == "main")


def _is_marked(element: Element, in_content: bool, has_main: bool) -> bool:
    names = f"{element.tag} {element.get('id', '')} {element.get('class', '')}".lower()
    return bool(_NAVIGATION.search(names) or (not in_content and (has_main or _MARGIN.search(names))))


def _size(text: str | None) -> int:
    return len(text.strip()) if text else 0


def navigation_in(root: Element) -> list[Element]:
    has_main = any(_is_main(element) for element in root.iter())
    found = []
    totals = [
        [0, 0, 0]
    ]  # For each open element: its characters, those in links, and its articles and titles.
    in_content = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag = element.tag
        is_content = tag == "article" or _is_main(element)
        if event == "start":
            totals.append([_size(element.text), 0, is_content or tag == "h1"])
            in_content += is_content
            continue
        size, linked, content = totals.pop()
        is_of_site = (
            tag == "nav"
            or element.get("role") in _ROLES
            or (tag == "footer" and not in_content and element.getparent().tag != "blockquote")
            or (tag in _BLOCKS and linked > size / 2 and _is_marked(element, in_content > 0, has_main))
        )
        if is_of_site and not content:
            found.append(element)
        in_content -= is_content
        totals[-1][0] += size + _size(element.tail)
        totals[-1][1] += size if tag == "a" and "name" not in element.attrib else linked
        totals[-1][2] += content
    return found
