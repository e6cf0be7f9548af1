"""GeoJSON (RFC 7946), with a point for each linked place that has coordinates."""

import json
from collections.abc import Iterable, Iterator

from gritner.document import Document
from gritner.formats.notes import Notes
from gritner.linking.names import PLACE, kind_of
from gritner.linking.register import build_register


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    entries, separator = build_register(documents), "\n"
    yield '{"type": "FeatureCollection", "features": ['
    for entry in entries:
        if not (record := entry.record) or record.latitude is None:
            notes["places left out, as no authority list gave them coordinates"] += (
                kind_of(entry.label) == PLACE
            )
            continue
        properties: dict[str, object] = {
            "name": entry.name,
            "listed_name": record.name,
            "type": entry.label,
            "count": entry.count,
        }
        properties |= {"identifier": entry.ref, "identifier_confidence": entry.ref_confidence}
        properties |= {"spellings": list(entry.spellings), "pages": entry.pages}
        point = {"type": "Point", "coordinates": [record.longitude, record.latitude]}
        feature = {"type": "Feature", "id": entry.group, "geometry": point, "properties": properties}
        yield separator + json.dumps(feature, ensure_ascii=False)
        separator = ",\n"
    yield "\n]}\n"
