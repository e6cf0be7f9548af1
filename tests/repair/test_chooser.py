import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gritner.document import Document
from gritner.knowledge.builtin import builtin_lexicon
from gritner.model.masked import SCORE, MaskedLanguageModel
from gritner.repairing.beam_search import BeamSearch
from gritner.repairing.context import question_about
from gritner.repairing.error_model import ErrorModel
from gritner.repairing.proposals import KEEP, PROPOSAL, compatible
from gritner.repairing.repairer import Policy, Repairer
from gritner.repairing.trees import Trees
from gritner.segment import split_sentences

SCAN = "Tbe prisoner said tbat lie had been sent by tho landlord to see to tbe blinds, aud he left."


@pytest.fixture(scope="module")
def lexicon():
    return builtin_lexicon("en")


@pytest.fixture(scope="module")
def model():
    return MaskedLanguageModel()


def repairs(lexicon, text, **policy):
    repairer = Repairer(lexicon, policy=Policy(**policy))
    return repairer.read(Document(text), list(split_sentences(text))).repairs


def test_trees_agree_with_scikit_learn():
    ensemble = pytest.importorskip("sklearn.ensemble")
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 9, (200, 3)).astype(np.float32)
    forest = ensemble.RandomForestRegressor(4, max_depth=4, random_state=0).fit(rows, rows.prod(axis=1))
    saved = []
    for tree in (one.tree_ for one in forest):
        is_leaf = tree.children_left < 0
        number = np.where(is_leaf, -np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)
        nodes = zip(
            tree.feature, tree.threshold, number[tree.children_left], number[tree.children_right], strict=True
        )
        inner = [node for node, leaf in zip(nodes, is_leaf, strict=True) if not leaf]
        saved.append({"nodes": inner, "leaves": tree.value[is_leaf].ravel() / 4})
    found = Trees({"features": list("abc"), "trees": saved}).log_odds(
        dict(zip("cba", rows.T[::-1], strict=True))
    )
    np.testing.assert_allclose(found, forest.predict(rows))


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 3), st.floats(0, 1)), max_size=12))
def test_a_proposal_gives_way_only_to_a_likelier_one_that_it_overlaps(spans):
    rows = np.zeros(len(spans), PROPOSAL)
    rows["first"], rows["stop"] = [first for first, _, _ in spans], [first + size for first, size, _ in spans]
    chances = np.array([chance for *_, chance in spans])
    chosen = compatible(rows, chances, np.ones(len(rows), bool))
    for number, row in enumerate(rows):
        rivals = chosen[(rows["first"][chosen] < row["stop"]) & (row["first"] < rows["stop"][chosen])]
        assert list(rivals) == [number] if number in chosen else chances[rivals].max() >= chances[number]


def test_the_beam_search_follows_many_confusions_and_finds_word_boundaries(lexicon):
    spellings = lexicon.alphabet.encode(["rcprcscntcd", "tbatthcprisoncr"])
    one, several = BeamSearch(lexicon, ErrorModel(lexicon)).readings(spellings, np.ones(2, bool))
    assert lexicon.alphabet.decode(one["meant"][[one["score"].argmax()]]) == ["represented"]
    assert lexicon.alphabet.decode(several["meant"][-1:]) == ["thattheprisoner"]
    assert several["cuts"][-1] == 1 << 4 | 1 << 7


def test_the_least_confidence_decides_what_is_shown(lexicon):
    most = repairs(lexicon, SCAN, min_confidence=0.3)
    least = float(np.median([one.confidence for one in most])) - 5e-5
    fewer = repairs(lexicon, SCAN, min_confidence=least)
    assert 0 < len(fewer) < len(most)
    assert fewer == [one for one in most if one.confidence >= least]


def test_only_letter_case_is_restored_on_request(lexicon):
    text = "we met barack obama at teh goverbment office in new york"
    document = Document(text, repairs=repairs(lexicon, text, case_only=True))
    assert document.repaired() == "We met Barack Obama at teh goverbment office in New York"


def test_the_language_model_sees_sure_repairs_and_is_asked_about_the_rest(lexicon):
    text = "Tbe man said lie left."
    analysis = Repairer(lexicon).analyse(Document(text), list(split_sentences(text)))
    proposals = analysis.proposals
    chances = np.array([{"The": 0.999, "he": 0.5}.get(one, 0.01) for one in proposals.texts])
    chances[proposals.rows["kind"] == KEEP] = 0.5
    question = question_about(text, analysis.span, proposals, chances)
    assert question.places == [["The"], ["man"], ["said"], ["lie", "he"], ["left."]]
    assert [proposals.texts[row] for row in question.asked[np.argsort(question.option)]] == ["lie", "he"]


def test_plain_text_never_loads_the_language_model(lexicon):
    class Unwanted:
        def scores(self, places):
            raise AssertionError(places)

    assert repairs(lexicon, "The train left the station at noon.", language_model=Unwanted()) == []


def test_context_settles_a_misreading_that_is_a_word(lexicon, model):
    def confidence(**policy):
        found = repairs(lexicon, SCAN, min_confidence=0.05, **policy)
        return sum(one.confidence for one in found if one.text == "he")

    assert confidence(language_model=model) > max(confidence(), 0.8)


def test_masks_in_one_pass_score_as_they_do_apart(model):
    first = [["Sie"], ["trinkt"], ["eine"], ["Tasse"], ["Kaffee.", "Kasse.", "Karte."]]
    second = [["Le"], ["chat"], ["boit"], ["du"], ["fait.", "lait."]]
    gap = [["x" * 300]] * 40
    together = model.scores(first + gap + second)
    assert together.dtype == SCORE
    apart = np.concatenate([model.scores(first + gap), model.scores(gap + second)])
    np.testing.assert_allclose(together.tolist(), apart.tolist(), atol=1e-3)
    assert model.scores(first)["first"].argmax() == 0
    assert model.scores(second)["first"].argmax() == 1
