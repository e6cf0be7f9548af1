"""What the model that comes with the package must get right, whatever its weights."""

import pytest

from gritner.model.source import PACKAGED, find_model

MAX_PACKAGED_BYTES = 25_000_000


def names(document):
    return [(one.normalized, one.label) for one in document.entities if one.label != "MISC"]


def test_the_package_holds_a_small_difference_from_a_pinned_encoder():
    source = find_model(None)
    assert len(source.base.name.partition("@")[2]) == 40
    assert {tag[2:] for tag in source.tags} == {"", "PER", "LOC", "ORG", "MISC"}
    assert sum(path.stat().st_size for path in PACKAGED.glob("*/*")) < MAX_PACKAGED_BYTES


def test_a_folder_of_the_same_name_replaces_it_only_if_it_is_named(tiny_model, tmp_path, monkeypatch):
    (tmp_path / "default").symlink_to(tiny_model)
    monkeypatch.chdir(tmp_path)
    assert (find_model(None).folder.parent, find_model("default").folder) == (PACKAGED, tiny_model)


@pytest.mark.parametrize(
    ("language", "text", "place"),
    [
        ("en", "Yesterday evening Nora Price travelled to Lisbon with her two children.", "Lisbon"),
        ("de", "Gestern Abend ist Nora Price mit ihren beiden Kindern nach Lissabon gereist.", "Lissabon"),
        ("fr", "Hier soir, Nora Price est partie pour Lisbonne avec ses deux enfants.", "Lisbonne"),
        ("es", "Ayer por la tarde Nora Price viajó a Lisboa con sus dos hijos pequeños.", "Lisboa"),
        ("it", "Ieri sera Nora Price è partita per Lisbona insieme ai suoi due figli.", "Lisbona"),
        ("nl", "Gisteravond is Nora Price met haar twee kinderen naar Lissabon vertrokken.", "Lissabon"),
        ("pt", "Ontem à noite, Nora Price viajou para Lisboa com os seus dois filhos.", "Lisboa"),
    ],
)
def test_it_needs_no_options_in_its_languages(tagger, language, text, place):
    document = tagger(text)
    assert (document.language, names(document)) == (language, [("Nora Price", "PER"), (place, "LOC")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The mail came from Liver-\npool on Friday.", [("Liverpool", "LOC")]),
        ("Colonel Moss—an old soldier—went abroad.", [("Moss", "PER")]),
        ("Mr. GREEN thought it unwise. Mr. HOLT rose to reply.", [("GREEN", "PER"), ("HOLT", "PER")]),
        ("Chas. Moss wrote to Geo. Price.", [("Chas. Moss", "PER"), ("Geo. Price", "PER")]),
        ("im not coming", []),
        ("They trade with the U.K. Norway is different.", [("U.K.", "LOC"), ("Norway", "LOC")]),
        (
            "Region Farms Mills\nTexas 11,200 3,100\nIowa 9,500 4,100\nOregon 1,700 1,250",
            [(one, "LOC") for one in ("Texas", "Iowa", "Oregon")],
        ),
    ],
)
def test_names_are_not_cut_joined_or_missed(tagger, text, expected):
    assert names(tagger(text)) == expected


def test_a_name_in_capitals_is_found_as_surely_and_keeps_them(tagger):
    usual, loud = (tagger(f"We drove to {name} last week.").entities for name in ("Auckland", "AUCKLAND"))
    assert [(one.normalized, one.label) for one in loud] == [("AUCKLAND", "LOC")]
    assert loud[0].confidence == pytest.approx(usual[0].confidence, abs=0.05)
