"""The list of useful sentences."""

from dataclasses import replace

import gritner
from gritner.formats.options import ReadOptions
from gritner.labels.decided import decided_data
from gritner.reviewing.coach import AHEAD, Coach


def test_it_learns_from_confirmed_sentences_and_grows(desk, invent, tiny_encoder, wait_until, tmp_path):
    true = invent(60, people=["Hugo"], places=["Paris"])
    raw = replace(true, entities=[])
    app = desk(raw, coach=lambda documents: Coach.of(documents, tiny_encoder, "en"))
    screen = app.screen(view="0")
    assert (screen["queues"], screen["total"], screen["suggestions"]) == (["Useful"], AHEAD, [])

    for row in map(str, range(6)):
        passage = app.screen(view="0", row=row)["sheet"]["passage"]
        for one in true.entities:
            if passage["start"] <= one.start < passage["end"]:
                app.do("add", start=one.start, end=one.end, label=one.label)
        app.do("confirm", view="0", row=row)
    wait_until(lambda: app.screen(view="0", row="0")["total"] == AHEAD + 6)
    assert app.screen(view="0", row="0")["suggestions"] == []  # It has been on the screen.

    last = app.screen(view="0", row=str(AHEAD + 5))
    names = {(name["text"], name["label"]) for one in last["suggestions"] for name in one["names"]}
    assert names
    assert names <= {("Hugo", "PER"), ("Paris", "LOC")}
    assert (
        len(
            {
                one["sheet"]["passage"]["start"]
                for one in (app.screen(view="0", row=str(at)) for at in range(AHEAD + 6))
            }
        )
        == AHEAD + 6
    )
    app.do("suggestion", view="0", row=last["row"]["id"])
    app.do("confirm", view="0", row=last["row"]["id"])

    checked = decided_data(raw, None, None, ReadOptions(), app.path, is_noisy=True).checked
    assert sorted(one.document.meta["picked_by"] for one in checked) == ["sample"] * 6 + ["usefulness"]
    gritner.write(raw, data := tmp_path / "raw.conll")
    gritner.sample(data, rest := tmp_path / "rest.jsonl", decisions=app.path)
    assert len(list(gritner.read(rest))) == 60 - 7
