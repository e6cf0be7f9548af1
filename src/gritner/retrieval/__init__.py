"""The three sentence retrievers, and the forms in which their hits become context."""

from gritner.retrieval.base import Hit, Retriever
from gritner.retrieval.context_cache import contexts
from gritner.retrieval.opening import open_retriever

__all__ = ["Hit", "Retriever", "contexts", "open_retriever"]
