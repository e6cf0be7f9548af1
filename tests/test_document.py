import pytest
from hypothesis import given
from hypothesis import strategies as st

from gritner.document import Document, Repair, Span, spans_from_tags, tags_from_spans
from gritner.rewriting import rewritten

TAGS = st.lists(st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]), max_size=12)


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes"])
@given(tags=TAGS)
def test_each_scheme_holds_any_spans(scheme, tags):
    spans = spans_from_tags(tags)
    assert spans_from_tags(tags_from_spans(spans, len(tags), scheme)) == spans


def test_iob1_uses_b_only_between_like_entities():
    spans = [Span(0, 1, "PER"), Span(1, 3, "PER"), Span(3, 4, "LOC")]
    assert tags_from_spans(spans, 4, "iob1") == ["I-PER", "B-PER", "I-PER", "I-LOC"]


def test_rewriting_moves_entities_with_the_text():
    document = Document("We saw theUnitd Nations in Lon don today")
    document.entities = [document.entity(10, 23, "ORG"), document.entity(27, 34, "LOC")]
    result = rewritten(document, [Repair(10, 15, " United"), Repair(27, 34, "London")])
    assert result.text == "We saw the United Nations in London today"
    assert [result.text[one.start : one.end] for one in result.entities] == ["United Nations", "London"]


def test_rewriting_keeps_given_tokens_apart():
    document = Document.from_tokens([["Lon", "don", "citty"]])
    result = rewritten(document, [Repair(0, 7, "London"), Repair(8, 13, "city")])
    assert result.token_texts(result.sentences[0]) == ["Lon", "don", "city"]
