"""What a METS file says: which files are its pages, and which stretches of them make up each article."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from gritner.formats import xml
from gritner.formats.pages.builder import PICTURE_SUFFIXES, number
from gritner.formats.xml import Element

_XLINK = "{http://www.w3.org/1999/xlink}"
_ARTICLE = re.compile(r"article|advert(isement|ising)?|ad|.*notice|obituary|letter|review|editorial")
_FIGURE = re.compile(r"illustration|picture|photograph|map|table")  # An item if it stands in no article.
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)")
_DATE_IN_NAME = re.compile(r"(?<!\d)(1[6-9]\d\d|20\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])(?!\d)")
_DAY_FIRST = re.compile(r"(\d\d)\.(\d\d)\.(\d{4})")


class Area(NamedTuple):
    file: str  # Its ID.
    first: str | None = None  # IDs in that file. Without them, the area is the whole page.
    last: str | None = None


class Item(NamedTuple):
    id: str
    kind: str
    title: str | None
    areas: list[Area]


class Sheet(NamedTuple):
    """A page, with the IDs of its files."""

    number: int
    texts: list[str]
    pictures: list[str]


def _kind(element: Element) -> str:
    return str(element.get("TYPE", "")).lower()


def _own_areas(division: Element) -> Iterator[Area]:
    for pointer in division.iterchildren("{*}fptr"):
        for one in list(pointer.iter("{*}area")) or [pointer]:
            is_named = one.get("BETYPE", "IDREF") == "IDREF"
            ends = (one.get("BEGIN"), one.get("END")) if is_named else (None, None)
            yield Area(one.get("FILEID") or pointer.get("FILEID", ""), *ends)


class Structure:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._records = {one.get("ID"): one for one in root.iterchildren("{*}dmdSec")}
        maps = list(root.iterchildren("{*}structMap"))
        self._logical = [one for one in maps if _kind(one) == "logical"]
        self._physical = [one for one in maps if _kind(one) == "physical"] or [
            one for one in maps if one not in self._logical
        ]
        self.addresses: dict[str, str] = {}
        self._texts: dict[str, None] = {}
        for file in root.iterfind("{*}fileSec//{*}file"):
            place: Element = next(file.iterchildren("{*}FLocat"), {})
            address = place.get(f"{_XLINK}href") or place.get("LOCREF") or place.get("href") or ""
            self.addresses[file.get("ID")] = address
            kind = file.get("MIMETYPE", "").lower()
            is_xml = "xml" in kind or address.lower().endswith((".xml", ".alto", ".xml.gz"))
            if is_xml and "page+xml" not in kind and "tei" not in kind:
                self._texts[file.get("ID")] = None

    def sheets(self) -> list[Sheet]:
        """In order. Where the file has no physical map, each of its texts is a page."""
        sheets: list[Sheet] = []
        seen: set[str] = set()
        pending = [division for one in self._physical[:1] for division in one.iterchildren("{*}div")][::-1]
        while pending:
            division = pending.pop()
            files = [area.file for area in _own_areas(division)]
            texts = [one for one in dict.fromkeys(files) if one in self._texts and one not in seen]
            pictures = [
                one for one in files if self.addresses.get(one, "").lower().endswith(PICTURE_SUFFIXES)
            ]
            inner = division.findall("{*}div")
            if texts or (pictures and not inner):
                seen.update(texts)
                sheets.append(Sheet(int(number(division.get("ORDER")) or len(sheets) + 1), texts, pictures))
            else:
                pending += inner[::-1]
        if not seen:
            return [Sheet(count, [text], []) for count, text in enumerate(self._texts, 1)]
        if len({sheet.number for sheet in sheets}) < len(sheets):
            sheets = [sheet._replace(number=count) for count, sheet in enumerate(sheets, 1)]
        return sorted(sheet for sheet in sheets if sheet.texts)

    def copies(self) -> list[str]:
        """The files that show the same pages in another form."""
        return [file for file, address in self.addresses.items() if address.lower().endswith(".pdf")]

    def _links(self) -> dict[str, list[Element]]:
        """The physical divisions that each logical one is linked to."""
        divisions = {one.get("ID"): one for part in self._physical for one in part.iter("{*}div")}
        pairs = [
            (one.get(f"{_XLINK}from"), one.get(f"{_XLINK}to"))
            for one in self._root.iterfind("{*}structLink/{*}smLink")
        ]
        for group in self._root.iterfind("{*}structLink/{*}smLinkGrp"):
            names = [one.get(f"{_XLINK}href", "").lstrip("#") for one in group.iter("{*}smLocatorLink")]
            owner = next((name for name in names if name not in divisions), None)
            pairs += [(owner, name) for name in names]
        links = defaultdict(list)
        for logical, physical in pairs:
            if physical in divisions:
                links[logical].append(divisions[physical])
        return links

    def items(self) -> list[Item]:
        items: list[Item] = []
        links = self._links()

        def walk(division: Element, item: Item | None) -> None:
            kind = _kind(division)
            if _ARTICLE.fullmatch(kind) or (item is None and _FIGURE.fullmatch(kind)):
                name = division.get("ID") or str(len(items) + 1)
                items.append(item := Item(name, kind, self._title(division), []))
            if item:
                for one in (division, *links.get(division.get("ID"), ())):
                    item.areas.extend(area for area in _own_areas(one) if area.file in self._texts)
            for inner in division.iterchildren("{*}div"):
                walk(inner, item)

        for part in self._logical[:1]:
            walk(part, None)
        # A page that several articles share, with nothing to say where each lies, belongs to none.
        sharers = Counter(file for item in items for file in {area.file for area in item.areas})
        return [
            item._replace(areas=[one for one in item.areas if one.first or sharers[one.file] == 1])
            for item in items
        ]

    def _records_of(self, division: Element) -> list[Element]:
        return [self._records[name] for name in division.get("DMDID", "").split() if name in self._records]

    def _title(self, division: Element) -> str | None:
        for record in self._records_of(division):
            parts = record.xpath("(.//*[local-name()='titleInfo'])[1]/*") or record.findall(".//{*}title")[:1]
            words = [one.text or "" for one in parts if xml.name_of(one) in ("nonSort", "title")]
            if title := " ".join(" ".join(words).split()):
                return title
        return division.get("LABEL") or None

    def issue(self, file_name: str) -> tuple[str | None, str | None]:
        """The title of the whole, and its date: in ISO 8601, if it is plain how it is written."""
        outer = [
            one
            for part in (*self._logical, *self._physical)
            for one in part.iter("{*}div")
            if one.getparent() is part or _kind(one) in ("issue", "volume", "group")
        ]
        records = [record for one in outer for record in self._records_of(one)]
        described = (self._title(one) for one in outer if self._records_of(one))
        title = next(filter(None, (*described, self._root.get("LABEL"), *map(self._title, outer))), None)
        dates = [
            text
            for name in ("dateIssued", "date")
            for record in (*records, *self._records.values())
            for one in record.iter(f"{{*}}{name}")
            if (text := (one.text or "").strip())
        ]
        for date in dates:
            if match := _YEAR_FIRST.fullmatch(date):
                return title, "-".join(match.groups())
            if match := _DAY_FIRST.fullmatch(date):
                return title, "-".join(match.groups()[::-1])
        named = _DATE_IN_NAME.search(file_name)
        return title, next(iter(dates), named and "-".join(named.groups()))


def locate(address: str, mets: Path, root: Path | None = None) -> Path | None:
    """A file that a METS file names. Only its own folder and the one above count, and none outside `root`."""
    path = PureWindowsPath(unquote(re.sub(r"^file:/*|^#", "", address)))
    parts = [part for part in path.parts if part != ".." and not PureWindowsPath(part).anchor][-8:]
    folders = [mets.parent, mets.parent / ".."][: 1 if mets.parent == root else 2]
    for folder in folders[:: -1 if path.parts[:1] == ("..",) else 1]:
        for first in range(len(parts)):
            for suffix in ("", ".gz"):
                if os.path.isfile(found := f"{folder.joinpath(*parts[first:])}{suffix}"):  # noqa: PTH113
                    return Path(os.path.normpath(found))
    return None
