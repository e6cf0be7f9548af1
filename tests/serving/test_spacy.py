import spacy


def test_the_component_sets_entities_and_survives_saving(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CHANCELLOR", "pattern": "Angela Merkel"}])
    nlp.add_pipe("gritner", config={"keep": ["Acme"], "min_confidence": 0.1})
    nlp.to_disk(tmp_path)
    doc, empty = spacy.load(tmp_path).pipe(["Angela Merkel met Barack Obsma in Berlim.", ""])
    assert [(one.text, one.label_) for one in doc.ents] == [
        ("Angela Merkel", "CHANCELLOR"),
        ("Barack Obsma", "PER"),
        ("Berlim", "LOC"),
    ]
    assert (doc.ents[2]._.normalized, doc.ents[2]._.confidence > 0.5) == ("Berlin", True)
    assert doc.has_annotation("ENT_IOB", require_complete=True)
    assert not empty.ents
