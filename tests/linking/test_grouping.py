import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from gritner.document import Document
from gritner.linking.linker import link_documents, linked
from gritner.linking.near import OTHER, NearIndex
from gritner.linking.register import build_register

NOISY = " tbe sbip lcft witli a fnll cargo aud rcturned iu the cvening wben tbe tide was higb ." * 3
PIECES = ("A. b , — ' ( ) & - 1 II Mr. of van Lee Jr. the ß 東 ¬").split()  # noqa: SIM905


def pattern(documents):
    """As "aab" for two mentions of one group and one of another."""
    link_documents(documents)
    groups = [entity.group for document in documents for entity in document.entities]
    return "".join("abcdefgh"[list(dict.fromkeys(groups)).index(group)] for group in groups)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["[LOC Zürich] [LOC Zu\u0308rich] [LOC ZURICH]"], "aaa"),
        (["[LOC New-York] [LOC New York]", "[LOC New Y¬\nork]"], "aaa"),
        (["[LOC St. Ives] [LOC Saint Ives] [LOC the town of St Ives]"], "aaa"),
        (["[PER William Barnes] then [PER Barnes] and Mr. [PER Barnes]"], "aaa"),
        (["[PER Wm. Barnes]", "[PER W. Barnes]", "[PER William Barnes]", "[PER Barnes, William]"], "aaaa"),
        (["[PER Capt. Orne]", "Captain [PER Orne]"], "aa"),
        (["[PER Ann Lee] and Mrs. [PER Lee] and Mr. [PER Lee]"], "aab"),
        (["[PER Tom Ketchum] ran, and [PER Tom] hid"], "aa"),
        (["[ORG World Boxing Council] or [ORG WBC]", "[ORG Lear Corp.] [ORG Lear]"], "aabb"),
        (["[LOC North Carolina]", "[LOC N. Carolina]", "[LOC South Carolina]"], "aab"),
        (["[LOC France] [ORG France]"], "aa"),
        (["[LOC Leeds] [ORG Leeds] [PER Leeds]"], "abc"),
        (["Lady [PER Russell] and Lord [PER Russell] and [PER Russell]"], "abc"),
        (["[PER Lady Russell]", "[PER Lord Russell]", "[PER John Russell] and Lady [PER Russell]"], "abca"),
        (["[PER John Smith] and [PER Mrs. John Smith]"], "ab"),
        (["[PER Mary Hill], Mrs. [PER Hill] and Miss [PER Hill]"], "abc"),
        (["[PER Mark Waugh], [PER Steve Waugh], [PER Waugh], [PER S. Waugh]"], "abcb"),
        (["[PER John Smith]", "[PER Jane Smith]", "[PER J. Smith]", "[PER Smith]"], "abcd"),
        (["[PER John Smith]", "[PER Smith]"], "ab"),
        (["[PER Martin Shaw], [PER Paul Martin] and [PER Martin]"], "abc"),
        (["[ORG Oxford I] beat [ORG Oxford III]"], "ab"),
        (["[PER John Dee] [PER John Dee, Jr.] [PER J. Ames] [PER James]"], "abcd"),
        (["[LOC York] [LOC New York] [LOC Virginia] [LOC West Virginia]"], "abcd"),
        (["[LOC State of New York] [LOC City of New York]"], "ab"),
    ],
)
def test_groups(marked, texts, expected):
    assert pattern(marked(*texts)) == expected


@pytest.mark.parametrize("noise", ["", NOISY], ids=["clean", "noisy"])
@pytest.mark.parametrize(
    ("label", "common", "rare"),
    [
        ("LOC", "Ireland", "Iceland"),
        ("LOC", "Prague", "Sprague"),
        ("LOC", "Austria", "Australia"),
        ("LOC", "Zambia", "Gambia"),
        ("PER", "George III", "George II"),
        ("PER", "A. Campbell", "S. Campbell"),
        ("PER", "Mario Rossi", "Maria Rossi"),
        ("PRODUCT", "Pixel 8a", "Pixel 6a"),
        ("PRODUCT", "Model S", "Model X"),
        ("PRODUCT", "Galaxy S8", "Galaxy S8+"),
    ],
)
def test_like_names_stay_apart(marked, label, common, rare, noise):
    assert pattern(marked(f"[{label} {common}] " * 5 + f"[{label} {rare}]{noise}")) == "aaaaab"


def test_misread_names_join_the_right_one(marked):
    text = "[LOC Manchester] [LOC Manchester] [LOC Mauchester] [LOC Manchcfter] [LOC Winchester]"
    assert pattern(marked(text + NOISY)) == "aaaab"


def test_a_genitive_s_joins_only_in_a_language_that_has_one(marked):
    assert pattern(marked("[LOC Berlins] [LOC Berlin]", language="de")) == "aa"
    assert pattern(marked("[PER Roberts] [PER Robert]", language="en")) == "ab"


def test_the_register_files_a_person_under_the_fullest_name(marked):
    texts = "Dr. [PER van Buren] met [PER M. van Buren]", "[PER MARTIN VAN BUREN] or [PER Martin van Buren]"
    first, second = build_register(marked(*texts, "Lady [PER Hume] on [DATE 1 May]"))
    assert (first.name, first.sort_name, first.title) == ("Martin van Buren", "van Buren, Martin", "Dr.")
    assert (first.count, first.pages, second.name) == (4, ["d1", "d2"], "Lady Hume")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5)))
def test_any_text_gets_a_group_and_a_stream_gets_the_same(names):
    documents = [Document(" ".join(words), at) for at, words in enumerate(names)]
    for one in documents:
        one.entities = [one.entity(0, len(one.text), label) for label in ("PER", "LOC", "ORG", "x")]
    streamed = list(linked(documents))
    link_documents(documents)
    assert streamed == documents
    assert sum(entry.count for entry in build_register(documents) if entry.forms()) == 4 * len(names)


def test_near_keys_agree_with_an_exhaustive_search():
    rng = random.Random(0)
    keys = ["".join(rng.choices("abcdefghijklmnop", k=10)) for _ in range(2000)]
    queries = [key[:3] + "z" + key[3:7] + key[8:] for key in keys[:50]]
    found = list(NearIndex(keys).search(queries, np.ones((OTHER + 1, OTHER + 1)), 1, 0.5))
    nearest = [min(Levenshtein.distance(query, key) for key in keys) for query in queries]
    assert found == [(at, at, distance) for at, distance in enumerate(nearest)]
