import gzip

import pytest

import gritner
from gritner.errors import InputError


def contents(path, **options):
    return [
        (
            [document.token_texts(tokens) for tokens in document.sentences],
            [(one.text, one.label) for one in document.entities],
        )
        for document in gritner.read(path, **options)
    ]


EXPECTED = [([["Ann", "Lee", "left", "Rome"], ["Bye"]], [("Ann Lee", "PER"), ("Rome", "LOC")])]


@pytest.mark.parametrize(
    "content",
    [
        "Ann\tB-PER\nLee\tI-PER\nleft\tO\nRome\tB-LOC\n\nBye\tO\n",
        "Ann NNP I-NP I-PER\nLee NNP I-NP I-PER\nleft VBD I-VP O\nRome NNP I-NP I-LOC\n\nBye UH O O",
        "Ann\tB-PER\nLee\tE-PER\nleft\tO\nRome\tS-LOC\n\t\nBye\tO\n",
        "Ann\tPER-B\nLee\tPER-I\nleft\tO\nRome\tLOC_B\n\nBye\tO\n",
        "\ufeffAnn\tB-PER\r\nLee\tI-PER\r\nleft\tO\r\nRome\tB-LOC\r\n\r\n\r\nBye\tO\r\n",
        "My export\nToken;Tag\nAnn;B-PER\nLee;I-PER\nleft;O\nRome;B-LOC\n;\nBye;O\n",
    ],
)
def test_layouts_and_schemes(write, content):
    assert contents(write("a.conll", content)) == EXPECTED
    assert contents(write("a.conll.gz", gzip.compress(content.encode()))) == EXPECTED


@pytest.mark.parametrize(
    "mark", ["-DOCSTART- -X- -X- O", "-DOCSTART-\tO", "-DOCSTART-", "-docstart- O", "--DOCSTART--"]
)
def test_document_marks(write, mark):
    found = contents(write("a.conll", f"{mark}\n\nRome\tB-LOC\n\n{mark}\n\nBye\tO\n"))
    assert [sentences for sentences, _ in found] == [[["Rome"]], [["Bye"]]]


def test_hashtags_and_spaces_are_part_of_tokens(write, tmp_path):
    path = write("a.conll", "#Paris\tB-LOC\n#\tO\nNew York\tB-LOC\n")
    gritner.convert(path, tmp_path / "b.conll")
    expected = [([["#Paris", "#", "New York"]], [("#Paris", "LOC"), ("New York", "LOC")])]
    assert contents(path) == contents(tmp_path / "b.conll") == expected


def test_a_malformed_line_is_named(write):
    with pytest.raises(InputError, match=r"a\.conll, line 3"):
        contents(write("a.conll", "Ann\tB-PER\nleft\tO\nRome\nnow\tO\n"))


def test_bmes_tags(write):
    path = write("a.bmes", "纽 B-LOC\n约 M-LOC\n市 E-LOC\n和 O\n京 S-LOC\n")
    assert contents(path)[0][1] == [("纽 约 市", "LOC"), ("京", "LOC")]


def test_tags_without_tokens_are_refused(write):
    with pytest.raises(InputError, match="tags but no tokens"):
        contents(write("a.tsv", "tag\nB-PER\nI-PER\nO\n"))


def test_conll_2003_has_its_published_counts(shared):
    documents = list(gritner.read(shared / "data/conll03/dev.conll"))
    assert sum(len(document.sentences) for document in documents) == 3250
    assert sum(len(document.entities) for document in documents) == 5942
