import json

import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from gritner import Document, language_id
from gritner.language import LanguageStep
from gritner.language_id import detected_language
from gritner.tagger import Tagger

GERMAN = "Die Bundeskanzlerin hat gestern mit den Ministern über die neuen Gesetze gesprochen."
ESTONIAN = "Valitsus otsustas eile, et uus sild ehitatakse valmis järgmise aasta sügiseks."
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


def test_each_document_is_repaired_in_its_own_language(run, write):
    lines = [GERMAN.replace("gesprochen", "gesprohcen"), "I wnat the letter.", ESTONIAN]
    records = map(
        json.loads,
        run("repair", write("a.txt", "\n".join(lines)), "--lines", "--to", "jsonl").out.splitlines(),
    )
    assert [(one["language"], one["text"]) for one in records] == [
        ("de", GERMAN),
        ("en", "I want the letter."),
        ("et", ESTONIAN),  # It has no lexicon.
    ]


def test_each_stretch_of_a_mixed_document_has_its_language(prose):
    languages = []
    steps = [LanguageStep(None), lambda batch: languages.extend(one.language for one in batch.stretches)]
    Tagger(steps)(prose * 12 + f" {FRENCH}" * 500)
    assert (languages[0], languages[-1]) == ("en", "fr")


def test_a_given_language_stands():
    assert Tagger([LanguageStep("fr")])(GERMAN).language == "fr"
    assert Tagger([LanguageStep(None)])(Document(GERMAN, language="de-CH")).language == "de-CH"


def test_the_notice_names_the_first_file_in_a_language_that_the_model_may_not_handle(run, write):
    texts = {"a": "im here", "b": GERMAN, "c": ESTONIAN, "d": ESTONIAN}
    files = [write(f"{name}.txt", text) for name, text in texts.items()]
    [notice] = [line for line in run("tag", *files, "--no-repair").err.splitlines() if "may miss" in line]
    assert "c.txt has the language 'et'" in notice


@pytest.mark.parametrize("own", ["de-CH", ["de", "fr"]])
def test_a_records_own_language_passes_through(run, write, own):
    path = write("a.jsonl", json.dumps({"text": GERMAN, "language": own}))
    record = json.loads(run("tag", path, "--no-repair").out)
    assert (record["language"], "input_language" in record) == (own, False)


def test_the_cached_detector_agrees_with_the_library():
    theirs = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    assert language_id._detector().rank(FRENCH) == theirs.rank(FRENCH)


def test_a_stray_sentence_gets_no_notice(run, write, prose):
    path = write("a.txt", "\n".join([*prose.splitlines() * 2, ESTONIAN]))
    assert "may miss" not in run("tag", path, "--lines", "--no-repair").err
