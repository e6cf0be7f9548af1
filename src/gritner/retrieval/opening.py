"""Choosing a retriever by name. Each one's libraries are imported only when it is chosen."""

from gritner.errors import GritnerError, check_choice, option, require
from gritner.knowledge.base import KnowledgeBase, is_url
from gritner.retrieval.base import Retriever
from gritner.storage import StrPath

RETRIEVERS = ("bm25", "dense", "self")


def open_retriever(
    kb: StrPath,
    retriever: str = "bm25",
    *,
    whole_words: bool = False,
    exact: bool = False,
    encoder: StrPath | None = None,
) -> Retriever:
    """A retriever over a knowledge base's folder, or over its URL on an OpenSearch server.

    `whole_words` gives the paper's BM25. `exact` and `encoder` are for self retrieval.
    """
    check_choice("retriever", retriever, RETRIEVERS)
    if whole_words and retriever != "bm25":
        raise GritnerError(f"{option('whole_words')} goes with {option('retriever', 'bm25')} only.")
    if (exact or encoder) and retriever != "self":
        raise GritnerError(
            f"{option('exact')} and {option('encoder')} go with {option('retriever', 'self')} only."
        )
    if retriever == "bm25" and is_url(kb):
        require("opensearchpy", "opensearch")
        from gritner.retrieval.opensearch import OpenSearchRetriever

        return OpenSearchRetriever(str(kb), whole_words)
    base = KnowledgeBase(kb)
    if retriever == "bm25":
        from gritner.retrieval.bm25 import Bm25Retriever

        return Bm25Retriever(base, whole_words)
    if retriever == "self":
        from gritner.retrieval.self_retrieval import SelfRetriever

        return SelfRetriever(base, encoder, exact)
    if not base.manifest.dense:
        raise GritnerError(f"{kb} has no dense index. Build it again with {option('dense', True)}.")
    require("faiss", "dense")
    from gritner.retrieval.dense import DenseRetriever

    return DenseRetriever(base)
