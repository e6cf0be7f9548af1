import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gritner import layout
from gritner.document import Document, Page
from gritner.layout import breaks_in, breaks_of

PEOPLE = ["Margaret Wilson", "Peter Johnson", "Nora Price", "Edgar Moss"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "marked",
    [
        "Attending:\n§" + "\n§".join(PEOPLE),
        "\n§".join(PEOPLE).upper(),
        "\n§".join(f"- {name}" for name in PEOPLE),
        "Bristol\n§Lisbon\n§Nairobi",
        "Please ring me on Monday.\n\nKind regards\n§Nora Price\n§Head of Sales\n§Lantern Press",
        "Nora Price\t§Cape Town\n§Edgar Moss\t§Lisbon\n§Hugo Lind\t§Bergen",
        "Nora Price        §Cape Town\n§Margaret Wilson   §Lisbon\n§Hugo Lind         §Bergen",
        "Nora Price | §Lantern Press | §Bristol",
        "Town Boats Share\n§Bergen §1,200 40%\n§Cape Town §310 12%\n§Lisbon §95 3.5%",
        "I spoke to Nora\nPrice in Bristol.",
        "Dr. Nora\nPrice left. she came back",
        "We flew to Cape\nTown",
        "It was signed by Mr.\nEdgar Moss of the U.S.\nNavy last week.",
        "Those who came were Margaret Wilson, Peter\nJohnson, Nora Price, Hugo Lind and Edgar\nMoss.",
        "Margaret Wil-\nson",
        "Nora  Price  went  to  Cape  Town\nand  Hugo  Lind   stayed  at  home.",
        "They asked Nora\tPrice and Edgar     Moss to come.",
    ],
)
def test_items_and_cells_are_parted_and_prose_is_not(marked, line_end):
    parts = marked.replace("\n", line_end).split("§")
    text = "".join(parts)
    assert [text[start:end] for start, end in pairwise([0, *breaks_in(text), len(text)])] == parts


@pytest.mark.parametrize("width", [20, 33, 50, 72, 100])
def test_wrapped_prose_is_parted_only_where_a_sentence_ends(prose, width):
    text = textwrap.fill(prose, width, break_on_hyphens=False)
    assert all(text[offset - 2] == "." for offset in breaks_in(text))


@given(st.text(" \t\n\r\f|.-aB1é\u2028", max_size=80))
def test_any_text_gets_ordered_offsets_inside_it(text):
    breaks = breaks_in(text)
    assert breaks == sorted(set(breaks))
    assert all(0 < offset < len(text) for offset in breaks)


def test_a_long_text_is_judged_alike_in_chunks(prose, monkeypatch):
    text = "\n".join([textwrap.fill(prose, 60), *PEOPLE] * 2)
    whole = breaks_in(text)
    monkeypatch.setattr(layout, "_CHUNK", 3)
    assert breaks_in(text) == whole != []


def test_a_tagger_parts_a_list_and_joins_wrapped_prose(tagger):
    assert [one.text for one in tagger("\n".join(PEOPLE)).entities] == PEOPLE
    assert [one.text for one in tagger("I spoke to Nora\nPrice today.").entities] == ["Nora\nPrice"]
    assert [one.text for one in tagger(Document("Bristol Lisbon", breaks=[8])).entities] == [
        "Bristol",
        "Lisbon",
    ]


def test_a_reader_that_knew_the_layout_is_not_second_guessed():
    text = "\n".join(PEOPLE)
    assert breaks_of(Document(text, breaks=[9])) == [9, 16, 30, 41]
    assert breaks_of(Document(text, breaks=[0, 9])) == [0, 9]
    assert breaks_of(Document(text, pages=[Page(1, 0)])) == []
