import pytest

from gritner.language_id import detected_language

GERMAN = "Die Bundeskanzlerin hat gestern mit den Ministern über die neuen Gesetze gesprochen."
FRENCH = "Le conseil de la ville a décidé hier de reconstruire le vieux pont avant l'hiver."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        (GERMAN.upper(), "de"),
        (FRENCH, "fr"),
        ("Вчера президент долго говорил с министрами о новых законах страны.", "ru"),
        ("Regjeringen vil ikke bygge noen ny bro over elven før neste år, sier ordføreren.", "nb"),
        ("hey its jo my tv wont turn on", "en"),
        ("Giuseppe Verdi", "en"),
        ("12 345 67,89 (0) 4711", "en"),
        ("\ud83d", "en"),
        ("", "en"),
    ],
)
def test_a_language_must_be_clear_to_replace_english(text, language):
    assert detected_language(text) == language


def test_the_expected_language_holds_where_the_text_says_little():
    assert [detected_language("Hotel Central", one) for one in ("de", "fr", "Deutsch")] == ["de", "fr", "en"]
    assert detected_language(FRENCH, "de") == "fr"


def test_a_long_text_is_not_judged_by_its_beginning(prose):
    assert detected_language(prose + f" {GERMAN}" * 300) == "de"
