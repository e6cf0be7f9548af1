"""Whatever fields an entity or a repair has, they all reach every output."""

import json
from dataclasses import fields, replace
from typing import get_args, get_origin

import pyarrow as pa
import spacy

import gritner
from gritner.document import Document, Entity, Repair, fields_of
from gritner.formats.fields import to_json
from gritner.formats.jsonl import to_record
from gritner.rewriting import rewritten
from gritner.serving import pieces
from gritner.serving.spacy_component import Component
from gritner.serving.tables import tagged_table


def example(kind):
    if get_origin(kind) is tuple:
        return (filled(get_args(kind)[0]),)
    return {int: 2, float: 0.25, str: "x", dict: {"note": [1]}}[get_origin(kind) or kind]


def filled(kind, **given):
    return kind(**{name: example(field.kind) for name, field in fields_of(kind).items()} | given)


ENTITY, REPAIR = filled(Entity, start=3, end=7, text="Rame"), filled(Repair, start=3, end=7)
FULL = Document("In Rame now", "a", [ENTITY], repairs=[REPAIR], breaks=[8])


class Finder:
    def pipe(self, texts):
        return (FULL for _ in texts)


def test_every_field_is_declared():
    assert [*fields_of(Entity)] == [field.name for field in fields(Entity)]


def test_jsonl_keeps_every_field(tmp_path):
    gritner.write(FULL, tmp_path / "a.jsonl")
    assert [replace(one, source=None) for one in gritner.read(tmp_path / "a.jsonl")] == [FULL]


def test_jsonl_leaves_out_what_is_not_set():
    record = to_record(
        Document("Rame", entities=[Entity(0, 4, "Rame", "LOC")], repairs=[Repair(0, 4, "Rome")])
    )
    assert [*record] == ["id", "text", "entities", "repairs"]
    assert [*record["entities"][0]] == ["start", "end", "text", "label", "confidence", "normalized"]
    assert [*record["repairs"][0]] == ["start", "end", "text"]


def test_another_tools_keys_on_an_entity_pass_through(write):
    own = {"kb": "Q220", "group": 7, "meta": "m", "candidates": [{"ref": "Q1", "why": "near"}]}
    record = {"text": "Rome", "entities": [{"start": 0, "end": 4, "label": "LOC"} | own], "breaks": "two"}
    (document,) = gritner.read(write("a.jsonl", json.dumps(record)))
    assert document.entities[0].meta == own
    assert to_record(document)["entities"][0].items() >= own.items()
    assert to_record(document)["breaks"] == "two"


def test_workers_keep_every_field():
    (piece,) = pieces.pieces_of(replace(FULL, entities=[], repairs=[]))
    found = json.loads(json.dumps(pieces.findings_of(tagged := replace(FULL, language="en"))))
    assert list(pieces.assembled(iter([(piece, found)]))) == [tagged]


def test_breaks_follow_the_text_into_pieces_and_through_rewriting():
    line = "We met Ann Lee there.\n"
    document = Document(line * 2000, breaks=[len(line) * number + 7 for number in range(2000)])
    cut = list(pieces.pieces_of(document))
    inside = {piece.start + offset for piece in cut for offset in piece.excerpt.breaks}
    assert len(cut) > 1
    assert inside == {*document.breaks, *(piece.start for piece in cut)}
    assert rewritten(FULL, [Repair(0, 2, "Inside")]).breaks == [12]


def test_tables_keep_every_field():
    (row,) = tagged_table(Finder(), pa.table({"text": [FULL.text]})).to_pylist()
    assert row["entities"] == [to_json(replace(ENTITY, meta={})) | {"meta": json.dumps(ENTITY.meta)}]
    assert row["repairs"] == [REPAIR._asdict()]


def test_a_tables_own_entities_stay_however_often_it_is_tagged():
    table = tagged_table(
        Finder(), tagged_table(Finder(), pa.table({"text": [FULL.text], "entities": ["own"]}))
    )
    assert (table.column_names, table["entities"].to_pylist()) == (
        ["text", "entities", "found_entities", "repairs"],
        ["own"],
    )


def test_spacy_keeps_every_field():
    (span,) = Component(Finder())(spacy.blank("en")(FULL.text)).ents
    expected = to_json(ENTITY) | {"meta": ENTITY.meta}
    for name in fields_of(Entity).keys() - {"start", "end", "text", "label", "page", "boxes"}:
        assert span._.get(name) == expected[name]
    assert span.kb_id_ == ENTITY.ref
