"""Changing cells of an .xlsx file in place.

A library that loads and saves a workbook drops shapes, and the values of formulas. Here, all else is copied.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping

from lxml import etree

from gritner.errors import GritnerError
from gritner.formats.notes import Notes
from gritner.formats.source import Source
from gritner.formats.xml import Element, child, legal

MAX_CELL_CHARACTERS, MAX_ROWS, MAX_COLUMNS = 32_767, 1_048_576, 16_384

Changes = Mapping[int, Mapping[int, str]]  # By row, from 1, and by column, from 0.


def fitting(text: str) -> str:
    if len(text) > MAX_CELL_CHARACTERS:
        raise GritnerError(
            f"Excel holds {MAX_CELL_CHARACTERS:,} characters a cell, which is too few; write CSV."
        )
    return legal(text)


def _parsed(archive: zipfile.ZipFile, name: str) -> Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _relations(archive: zipfile.ZipFile, part: str) -> list[tuple[Element, str]]:
    """Each relation of a part, with the name of the part that it leads to."""
    folder, name = posixpath.split(part)
    relations = _parsed(archive, posixpath.join(folder, "_rels", f"{name}.rels")).iterfind("{*}Relationship")
    return [
        (one, posixpath.normpath(posixpath.join(folder, one.get("Target"))).lstrip("/")) for one in relations
    ]


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    workbook = next(
        part for one, part in _relations(archive, "") if one.get("Type").endswith("/officeDocument")
    )
    parts = {one.get("Id"): part for one, part in _relations(archive, workbook)}
    sheets = _parsed(archive, workbook).iterfind(".//{*}sheet")
    return {one.get("name"): parts[one.xpath("string(@*[local-name()='id'])")] for one in sheets}


def _change_row(row: Element, number: int, changes: Mapping[int, str], notes: Notes) -> None:
    from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

    cells, column = {}, 0
    for cell in row.iterfind("{*}c"):  # A cell without an address follows the one before it.
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        cells[column] = cell
    for place, text in changes.items():
        if place + 1 not in cells:
            cells[place + 1] = child(row, "c")
        if (cell := cells[place + 1]).find("{*}f") is not None:
            notes["cells left as they were, because a formula makes their text"] += 1
            continue
        cell[:] = []
        cell.set("t", "inlineStr")
        content = child(child(cell, "is"), "t")
        content.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        content.text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", fitting(text))  # Excel's own escape.
    for place, (column, cell) in enumerate(sorted(cells.items())):
        cell.set("r", f"{get_column_letter(column)}{number}")
        row.insert(place, cell)
    row.attrib.pop("spans", None)


def _changed_sheet(sheet: Element, changes: Changes, notes: Notes) -> bytes:
    number = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        if (number := int(row.get("r", number + 1))) in changes:
            _change_row(row, number, changes[number], notes)
    etree.strip_elements(sheet, "{*}dimension")  # It is optional, and no longer true.
    return etree.tostring(sheet, encoding="UTF-8", xml_declaration=True, standalone=True)


def changed_workbook(source: Source, changes: Mapping[str, Changes], notes: Notes) -> bytes:
    content = io.BytesIO()
    try:
        with (
            zipfile.ZipFile(source.path()) as old,
            zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            parts = _sheet_parts(old)
            changed = {
                parts[name]: _changed_sheet(_parsed(old, parts[name]), cells, notes)
                for name, cells in changes.items()
            }
            for member in old.infolist():
                new.writestr(member, changed.get(member.filename) or old.read(member.filename))
    except (KeyError, ValueError, TypeError, AttributeError, StopIteration, etree.XMLSyntaxError) as error:
        raise source.error(f"it cannot be written back as a workbook ({error}); write CSV") from error
    return content.getvalue()
