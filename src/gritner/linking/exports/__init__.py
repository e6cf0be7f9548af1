"""The formats that publish a register."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.notes import Notes

CANVAS = "iiif_canvas"  # In `Document.meta`: the address of its pages, with {name} and {page} in it.


def _format(name: str, suffixes: tuple[str, ...], module: str, **options: bool) -> Format:
    def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
        # Grouping loads Numba, which a command that writes another format should not wait for.
        return import_module(f"{__name__}.{module}").write(documents, notes, **options)

    return Format(name, suffixes, write=write)


FORMATS = (
    _format("all-names", (".csv",), "names", everything=True),
    _format("names", (".csv",), "names"),
    _format("tei", (".xml", ".tei"), "tei"),
    _format("geojson", (".geojson",), "geojson"),
    _format("annotations", (".jsonld",), "annotations"),
)
