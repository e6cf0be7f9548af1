import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import pytest

from gritner import GritnerError
from gritner.decisions import Decisions
from gritner.document import Candidate, Repair
from gritner.linking.authority import Authority, Record
from gritner.reviewing.requests import SCOPES, Request

FIRST = (
    "[Ann Lee|PER|ann] left [Bath|LOC|bath] for New [York|LOC|york]. "
    "[Ditto|LOC|ditto], said [Lee|PER|ann] in Cork."
)
SECOND = (
    "[Bath|LOC|bath] and [Bcth|LOC|bcth] lie far from [York|LOC|york], New [York|LOC|york] and Cork. "
    "[Ditto|LOC|ditto]."
)


@pytest.fixture
def app(desk, marked):
    return desk(marked(FIRST), marked(SECOND, "b.txt"))


def exported(app, documents=None):
    return [
        one for each in Decisions.read(app.path).applied(documents or app.documents) for one in each.entities
    ]


def texts(app, documents=None):
    return " ".join(f"{one.text}/{one.label}" for one in exported(app, documents))


def groups(entities):
    found = defaultdict(list)
    for entity in entities:
        found[entity.group].append(entity.text)
    return sorted(found.values())


def test_accept_and_reject_for_one_and_for_all_alike(app):
    app.do("accept", "Bath")
    assert app.do("reject", "Ditto", scope="alike")["summary"] == "Rejected “Ditto” (2 mentions)"
    app.do("reject", "York", 1)
    assert texts(app) == "Ann Lee/PER Bath/LOC York/LOC Lee/PER Bath/LOC Bcth/LOC York/LOC"
    assert [one.confidence for one in exported(app) if one.text == "Bath"] == [1.0, 0.8]
    assert app.screen()["checked"] == 4
    app.do("accept", "Ditto", 1)
    assert texts(app).endswith("York/LOC Ditto/LOC")


def test_a_retyped_mention_leaves_its_entry_and_its_link(desk, marked):
    document = marked(SECOND)
    document.entities = [replace(one, ref="Q1", ref_confidence=0.9) for one in document.entities]
    (app := desk(document)).do("type", "York", label="PER")
    person, place = (one for one in exported(app) if one.text == "York")
    assert (person.label, person.ref, place.label, place.ref) == ("PER", None, "LOC", "Q1")
    assert person.group != place.group


def test_an_extent_changes_only_where_the_same_words_stand(app):
    app.do("extent", "York", scope="alike", **app.place("New York"))
    assert [own for own in groups(exported(app)) if "York" in own[0]] == [["New York"] * 2, ["York"]]


def test_a_missed_name_is_added_wherever_it_is_a_whole_unmarked_word(desk, marked):
    app = desk(marked("Cork, Corker, uncork, [Cork Street|LOC] and Cork."))
    app.do("add", scope="alike", label="LOC", **app.place("Cork"))
    assert [(one.start, one.text) for one in exported(app)] == [
        (0, "Cork"),
        (22, "Cork Street"),
        (38, "Cork"),
    ]


def test_a_corrected_spelling_joins_its_entry_and_replaces_the_repair(app):
    start = app.place("Bcth")["start"]
    app.documents[1].repairs = [Repair(start, start + 4, "Both")]
    app.do("spelling", "Bcth", spelling="Bath")
    assert ["Bath", "Bath", "Bcth"] in groups(exported(app))
    assert list(Decisions.read(app.path).applied(app.documents))[1].repaired().startswith("Bath and Bath lie")


def test_merging_and_keeping_apart(app):
    app.do("merge", "Bcth", scope="entry", entry=app.entry("Bath")["id"])
    app.do("apart", "Lee", 1)
    assert groups(exported(app)) == [
        ["Ann Lee"],
        ["Bath", "Bath", "Bcth"],
        ["Ditto"] * 2,
        ["Lee"],
        ["York"] * 3,
    ]
    with pytest.raises(GritnerError, match="of its own already"):
        app.do("apart", "Bath", scope="entry")


def test_an_identifier_brings_its_record_and_its_entry(desk, marked):
    authority = Authority([Record("G7", "Aquae Sulis", latitude=51.4, longitude=-2.4)])
    app = desk(marked(SECOND), authority=lambda: authority)
    assert app.session.records("aquae sulis")[0]["ref"] == "G7"
    app.do("identifier", "Bath", ref="G7")
    app.do("identifier", "Ditto", ref="G7")
    app.do("identifier", "York", ref="NIL")
    for documents in (
        Decisions.read(app.path).applied(app.documents),
        Decisions.read(app.path).linked(app.documents),
    ):
        bath, _, york, other_york, ditto = next(documents).entities
        assert (bath.group, bath.ref, bath.ref_confidence) == (ditto.group, "G7", 1.0)
        assert bath.candidates == (Candidate("G7", 1.0, "Aquae Sulis", 51.4, -2.4),)
        assert (york.ref, other_york.ref) == ("NIL", None)


def test_decisions_outlive_a_new_model(app, marked):
    app.do("accept", "Ann Lee")
    app.do("reject", "Ditto", scope="alike")
    app.do("merge", "Bcth", scope="entry", entry=app.entry("Bath")["id"])
    app.do("apart", "Lee", 1)
    new = [
        marked("Ann [Lee left|ORG|1] [Bath|ORG|2] for New York. [Ditto|PER|3], said [Lee|PER|4] in Cork."),
        marked("[Bath|LOC|4a] and Bcth lie far from York, New York and Cork. Ditto.", "b.txt"),
        marked("[Ditto|LOC|3] for [BATH|LOC|4a] and [Lee|PER|4].", "new.txt"),
    ]
    assert texts(app, new) == "Ann Lee/PER Bath/LOC Lee/PER Bath/LOC Bcth/LOC BATH/LOC Lee/PER"
    assert ["Bath", "Bath", "Bcth", "BATH"] in groups(exported(app, new))


def test_a_confirmed_page_gains_no_names_from_a_new_model(app, marked):
    app.do("reject", "Ditto")
    app.do("confirm", view="pages", row="0")
    new = marked("[Ann|PER] Lee [left|MISC] Bath for New York. Ditto, said Lee in [Cork|LOC].")
    assert texts(app, [new]) == "Ann Lee/PER Bath/LOC York/LOC Lee/PER"
    assert app.screen(view="pages")["row"]["id"] == "1"


def test_nested_labels_stay_nested(desk, marked):
    document = marked("The [University of Bath|ORG] is new.")
    document.entities.append(document.entity(18, 22, "LOC"))
    (app := desk(document)).do("accept", "University of Bath")
    assert texts(app) == "University of Bath/ORG Bath/LOC"


def test_the_doubtful_come_first_and_the_checked_last(desk, marked):
    sure, unsure, unlinked = (
        marked(f"[{name}|LOC|{name}]", name, level) for name, level in [("Ur", 0.9), ("Ayr", 0.4), ("Rye", 1)]
    )
    unlinked.entities = [replace(unlinked.entities[0], candidates=(Candidate("Q1", 0.45),))]
    app = desk(sure, unsure, unlinked)
    assert [row["title"] for row in app.screen()["rows"]] == ["Ayr", "Rye", "Ur"]
    app.do("accept", "Ayr")
    assert [row["title"] for row in app.screen()["rows"]] == ["Rye", "Ur", "Ayr"]


@pytest.mark.parametrize(
    ("search", "found"), [("zur", ["Zürich"]), ("Zuerich", ["Zürich"]), ("%", []), ("zcrich", ["Zürich"])]
)
def test_search_ignores_case_and_accents_and_forgives_a_slip(desk, marked, search, found):
    app = desk(marked("[Zürich|LOC|z], [Zürich|LOC|z], [Zcrich|LOC|z] and [Bern|LOC|b]"))
    assert [row["title"] for row in app.screen(search=search)["rows"]] == found


def shown(app):
    """Each entry's link and mentions, as the app shows them."""
    entries = []
    for row in app.screen()["rows"]:
        lines = [line for line in app.screen(row=row["id"])["lines"] if line["state"] != "rejected"]
        entries += [(sorted((line["id"], line["hue"], line["state"]) for line in lines), row["ref"])] * bool(
            lines
        )
    return sorted(entries)


def written(app):
    from gritner.report.sheets import hue

    entries = defaultdict(list)
    for number, document in enumerate(Decisions.read(app.path).applied(app.documents)):
        for one in document.entities:
            entries[one.group, one.ref].append(
                (f"{number}-{one.start}-{one.end}", hue(one.label), "accepted" * (one.confidence == 1))
            )
    return sorted((sorted(own), ref) for (_, ref), own in entries.items())


def at_random(app, rng):
    rows = app.screen()["rows"]
    mention = rng.choice(app.screen(row=rng.choice(rows)["id"])["lines"])["id"]
    action = rng.choice(
        ["accept", "reject", "type", "extent", "add", "spelling", "merge", "apart", "identifier", "confirm"]
    )
    request = Request(
        action,
        mention,
        rng.choice(SCOPES),
        label=rng.choice(["PER", "LOC"]),
        spelling=rng.choice(["Bath", "Yorke"]),
        entry=rng.choice(rows)["id"],
        ref=rng.choice(["Q1", "Q2", "NIL"]),
        view="pages",
        row=rng.choice("01"),
        **app.place(rng.choice(["New York", "Cork", "Lee", "York"]), rng.randrange(2)),
    )
    with suppress(GritnerError):
        return app.session.act(request)["number"]


@pytest.mark.parametrize("seed", range(8))
def test_the_app_shows_what_an_export_writes_and_undo_takes_all_back(desk, marked, seed):
    documents, rng = [marked(FIRST), marked(SECOND, "b.txt")], random.Random(seed)
    documents[1].entities[1] = replace(documents[1].entities[1], ref="Q1", ref_confidence=0.9)
    app, other_tab = desk(*documents), desk(*documents)
    before, done = shown(app), []
    for _ in range(12):
        done += filter(None, [at_random(rng.choice([app, other_tab]), rng)])
        assert shown(app) == shown(other_tab) == written(app)
    assert shown(desk(*documents)) == shown(app) != before
    for number in rng.sample(done, len(done)):
        app.session.set_undone(number, True)
        assert shown(app) == written(app)
    assert shown(other_tab) == before
