import pytest

import gritner


def sentence(*rows):
    """Each row is a number, a form, a part of speech, a head and MISC."""
    cells = (row.split() for row in rows)
    return "".join(f"{a}\t{b}\t_\t{c}\t_\t_\t{d}\t_\t_\t{e}\n" for a, b, c, d, e in cells) + "\n"


def names(document):
    return [(one.text, one.label) for one in document.entities]


@pytest.mark.parametrize("key", ["NER", "name", "ner"])
def test_tags_in_misc_and_contractions(only, key):
    content = sentence(
        "1-2 Lee's _ _ _",
        f"1 Lee PROPN 3 {key}=B-PER",
        f"2 's PART 1 {key}=O",
        "3 port NOUN 0 _",
        "3.1 is AUX _ _",
        "4-5 du _ _ _",
        "4 de ADP 6 _",
        f"5 le DET 6 {key}=B-LOC",
        f"6 Havre PROPN 3 SpaceAfter=No|{key}=I-LOC",
        "7 . PUNCT 3 SpaceAfter=No",
    ) + sentence("1 # SYM 0 _")
    document = only("treebank.txt", content)
    assert document.text == "Lee's port du Havre.\n#"
    assert document.token_texts(document.sentences[0]) == ["Lee", "'s", "port", "du", "Havre", "."]
    assert names(document) == [("Lee", "PER"), ("du Havre", "LOC")]
    assert document.line_at(document.text.index("Havre")) == 9


def test_of_the_mentions_in_brackets_only_names_count(write):
    first = "# newdoc id = one\n# global.Entity = eid-etype-head-other\n# meta::title = Banks\n" + sentence(
        "1 She PRON 2 Entity=(e1-person-1)",
        "2 left VERB 0 _",
        "3 Bank PROPN 2 Entity=(e2-organization-1",
        "4 of ADP 5 _",
        "5 Ghana PROPN 3 Entity=(e3-place-1)e2)",
    )
    one, two = gritner.read(write("a.conllu", first + "# newdoc\n" + sentence("1 Yes INTJ 0 _")))
    assert (one.id, one.meta["title"], two.text) == ("one", "Banks", "Yes")
    assert names(one) == [("Bank of Ghana", "organization"), ("Ghana", "place")]


def test_brackets_may_hold_bare_types(only):
    content = sentence("1 The DET 2 Entity=(ORG", "2 bank NOUN 0 Entity=ORG)")
    assert names(only("a.conllu", content)) == [("The bank", "ORG")]


def test_a_bad_line_costs_its_sentence(only):
    errors = []
    content = sentence("1 One NUM 0 _") + "1\tTwo\n\n" + sentence("1 Three NUM 0 _")
    assert only("a.conllu", content, on_error=errors.append).text == "One\nThree"
    assert [error.line for error in errors] == [3]
