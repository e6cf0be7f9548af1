from dataclasses import replace

import pytest

from gritner.linking.authority import Authority, Record
from gritner.linking.linker import link_documents

PLACES = Authority(
    Record(ref, name, aliases, "loc", *numbers)
    for ref, name, aliases, *numbers in [
        ("perth-uk", "Perth", (), 56.4, -3.43, 47_000),
        ("perth-au", "Perth", (), -31.95, 115.86, 200_000),
        ("dundee", "Dundee", (), 56.46, -2.97, 148_000),
        ("stirling", "Stirling", (), 56.12, -3.94, 37_000),
        ("edinburgh", "Edinburgh", ("Auld Reekie",), 55.95, -3.19, 500_000),
        ("fremantle", "Fremantle", (), -32.06, 115.74, 30_000),
        ("bunbury", "Bunbury", (), -33.33, 115.64, 70_000),
        ("ireland", "Ireland", (), 53.0, -8.0, 5_000_000),
    ]
)
PEOPLE = Authority(
    Record(str(at), name)
    for at, name in enumerate(
        ["Hume, David (1711-1776)", "John Smith", "John Smith", "Lord Kames", "James VI"]
    )
)


def entities(documents, authority=None, earlier=()):
    link_documents(documents, authority, earlier)
    return [entity for document in documents for entity in document.entities]


def refs(*arguments):
    return [entity.ref for entity in entities(*arguments)]


def test_names_aliases_and_misreadings_are_linked_as_one_group(marked):
    found = entities(marked("[LOC Edinbnrgh]", "[LOC AULD REEKIE]", "[LOC Dundee]"), PLACES)
    assert [one.ref for one in found] == ["edinburgh", "edinburgh", "dundee"]
    assert found[0].group == found[1].group != found[2].group
    assert all(0.5 < one.ref_confidence < 1 and one.candidates[0].latitude for one in found)


def test_the_other_places_of_a_document_choose_between_namesakes(marked):
    texts = "[LOC Perth] [LOC Dundee] [LOC Stirling]", "[LOC Perth] [LOC Fremantle] [LOC Bunbury]"
    scottish, _, _, australian, _, _ = entities(marked(*texts), PLACES)
    assert (scottish.ref, australian.ref) == ("perth-uk", "perth-au")
    assert scottish.group != australian.group


def test_a_like_name_or_another_kind_gets_no_link(marked):
    assert refs(marked("[LOC Iceland] [PER Stirling] [LOC Atlantis]"), PLACES) == [None] * 3


def test_people_are_linked_by_their_names_parts(marked):
    texts = "[PER David Hume] or [PER Hume]", "[PER Lord Kames]", "Lady [PER Kames]", "[PER James V]"
    assert refs(marked(*texts), PEOPLE) == ["0", "0", "3", None, None]


@pytest.mark.parametrize(("name", "candidates"), [("John Smith", {"1", "2"}), ("Hume", {"0"})])
def test_doubt_gives_no_link_and_keeps_the_candidates(marked, name, candidates):
    [entity] = entities(marked(f"[PER {name}]"), PEOPLE)
    assert (entity.ref, entity.ref_confidence) == (None, None)
    assert {one.ref for one in entity.candidates} == candidates


def test_a_catalogue_forgives_typos_but_no_other_number(marked):
    catalogue = Authority([Record("a", "Thermomix TM6"), Record("b", "Thermomix TM5"), Record("c", "Kindle")])
    text = "[PRODUCT thermomix tm6] [PRODUCT Thermonix TM5] [PRODUCT Thermomix TM7] [ORG kindle]"
    assert refs(marked(text), catalogue) == ["a", "b", None, "c"]
    assert len({one.group for one in entities(marked("[ORG Kindle] [MISC Kindle]"), catalogue)}) == 1


def test_a_persons_choice_stays_and_teaches(marked):
    documents = marked("[LOC Perth=perth-uk] [LOC Perth] [LOC Fremantle]", "[LOC Dundee=NIL] [LOC Dundee]")
    for _ in range(2):
        assert refs(documents, PLACES) == ["perth-uk", "perth-uk", "fremantle", "NIL", None]
        assert documents[0].entities[0].ref_confidence is None
    assert refs(marked("[LOC Leith=L1] [LOC Leith=L1]", "[LOC LEITH]")) == ["L1"] * 3
    assert refs(marked("[LOC Perth]"), PLACES, [("LOC", "Perth", "perth-uk")] * 3) == ["perth-uk"]


def test_linking_again_without_the_list_keeps_the_links(marked):
    documents = marked("[LOC Dundee] [LOC Perth]")
    assert entities(documents, PLACES) == entities(documents)


def test_a_listed_spelling_outranks_its_repair(marked):
    [document] = marked("[LOC Bunbury]")
    document.entities = [replace(document.entities[0], normalized="Banbury", confidence=0.9)]
    assert refs([document], PLACES) == ["bunbury"]


def test_search_finds_by_name_surname_or_identifier():
    assert [one.ref for one in PLACES.search("Pcrth", 2)] == ["perth-au", "perth-uk"]
    assert PEOPLE.search("hume")[0].ref == "0"
    assert [one.name for one in PLACES.search("dundee ")][:1] == ["Dundee"]
    assert Authority().search("Perth") == []
