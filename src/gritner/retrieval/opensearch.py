"""BM25 on an OpenSearch server. A URL's path names an alias, which moves only once a build is whole."""

import hashlib
import logging
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from opensearchpy import OpenSearch, exceptions, helpers

from gritner.errors import GritnerError
from gritner.knowledge.base import KnowledgeBaseManifest
from gritner.knowledge.passages import Passage, Sentence
from gritner.progress import counter, log
from gritner.retrieval.base import Hit, Retriever
from gritner.retrieval.terms import TRIGRAM_CANDIDATES, normalize, rank_by_likeness
from gritner.storage import stopping_cleanly

USER, PASSWORD, CA, SHARDS = (f"GRITNER_OPENSEARCH_{name}" for name in ("USER", "PASSWORD", "CA", "SHARDS"))
RETRIES = 6
MAX_CLAUSES = 1024  # The server's default. Each trigram is one, and normalising can lengthen a query.
_ANALYSIS = {
    "tokenizer": {"trigrams": {"type": "ngram", "min_gram": 3, "max_gram": 3}},
    "analyzer": {"trigrams": {"type": "custom", "tokenizer": "trigrams"}},
}
_MAPPINGS = {
    "_source": {"includes": ["sentence"]},
    "properties": {
        "words": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "trigrams": {"type": "text", "analyzer": "trigrams", "index_options": "freqs"},
        "sentence": {"type": "object", "enabled": False},
    },
}
logging.getLogger("opensearch").addHandler(logging.NullHandler())


def _connect(url: str) -> tuple[OpenSearch, str]:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise GritnerError(f"Leave credentials out of the URL, and set {USER} and {PASSWORD} instead.")
    prefix, _, alias = parts.path.rstrip("/").rpartition("/")
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,200}", alias):
        raise GritnerError(f"{url} must end in an index's name in small letters, such as /wikipedia.")
    credentials = (os.environ[USER], os.environ.get(PASSWORD, "")) if os.environ.get(USER) else None
    if credentials and parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise GritnerError(
            f"{url} is not encrypted, so the password is not sent. Use https, or unset {USER}."
        )
    address = f"{parts.scheme}://{parts.netloc}{prefix}"
    return OpenSearch(address, http_auth=credentials, ca_certs=os.environ.get(CA), timeout=120), alias


@contextmanager
def _explaining(url: str) -> Iterator[None]:
    try:
        yield
    except exceptions.SSLError as error:
        raise GritnerError(
            f"{url}: TLS failed ({error.error}). Set {CA} to its authority's certificate."
        ) from error
    except exceptions.ConnectionError as error:
        raise GritnerError(f"{url}: the server does not answer. Check that OpenSearch runs there.") from error
    except (exceptions.AuthenticationException, exceptions.AuthorizationException) as error:
        raise GritnerError(f"{url}: the server refuses access. Check {USER} and {PASSWORD}.") from error
    except exceptions.NotFoundError as error:
        raise GritnerError(f"{url}: there is no such index. Build it with: gritner index -o URL") from error
    except exceptions.OpenSearchException as error:
        raise GritnerError(f"{url}: {str(error)[:300]}") from error


def _descriptions(client: OpenSearch, alias: str, url: str) -> dict[str, dict[str, Any]]:
    """What we noted about each index behind the alias."""
    found = {
        name: one["mappings"].get("_meta", {})
        for name, one in client.indices.get_mapping(index=alias).items()
    }
    if not all("gritner_format" in meta for meta in found.values()):
        raise GritnerError(f"{url} is an index that gritner did not build; choose another name.")
    return found


def write_index(url: str, passages: Iterable[Passage]) -> None:
    client, alias = _connect(url)
    name = f"{alias}-{secrets.token_hex(4)}"
    settings = {"analysis": _ANALYSIS, "refresh_interval": -1, "number_of_shards": os.environ.get(SHARDS, 1)}
    with stopping_cleanly(), _explaining(url):
        earlier = _descriptions(client, alias, url) if client.indices.exists(index=alias) else {}
        try:
            client.indices.create(index=name, body={"settings": settings, "mappings": _MAPPINGS})
            count, fingerprint = _send(client, name, passages)
            client.indices.put_mapping(
                index=name,
                body={"_meta": {"gritner_format": KnowledgeBaseManifest.FORMAT, "fingerprint": fingerprint}},
            )
            client.indices.refresh(index=name)
        except BaseException:
            with suppress(exceptions.OpenSearchException):
                client.indices.delete(index=name)
            raise
        actions = [
            {"add": {"index": name, "alias": alias}},
            *({"remove_index": {"index": old}} for old in earlier),
        ]
        client.indices.update_aliases(body={"actions": actions})
    log.info(f"{url}: {count:,} sentences.")


def _send(client: OpenSearch, name: str, passages: Iterable[Passage]) -> tuple[int, str]:
    digest = hashlib.sha256()

    def entries() -> Iterator[dict[str, Any]]:
        sentences = (passage.sentence(at) for passage in passages for at in range(len(passage.sentences)))
        for number, sentence in enumerate(sentences):
            digest.update(repr(sentence).encode())
            words = normalize(sentence.text)
            # With its own id, an entry that is sent twice is stored once.
            yield {"_id": number, "words": words, "trigrams": words, "sentence": sentence._asdict()}

    count = 0
    results = helpers.streaming_bulk(
        client,
        entries(),
        index=name,
        chunk_size=1000,
        max_retries=RETRIES,
        initial_backoff=1,
        raise_on_error=False,
    )
    with counter("Indexing", "sentences") as advance:
        for stored, result in results:
            if not stored:
                item = result["index"]
                raise GritnerError(
                    f"The server refused sentence {item.get('_id')}: {str(item.get('error'))[:300]}"
                )
            count += 1
            advance(1)
    if not count:
        raise GritnerError("There is no text in these files to index.")
    return count, digest.hexdigest()


class OpenSearchRetriever(Retriever):
    def __init__(self, url: str, whole_words: bool) -> None:
        self._url, self._whole_words = url, whole_words
        self._client, self._alias = _connect(url)
        with _explaining(url):
            meta = next(iter(_descriptions(self._client, self._alias, url).values()))
        if meta["gritner_format"] > KnowledgeBaseManifest.FORMAT:
            raise GritnerError(f"{url} has format {meta['gritner_format']}; upgrade gritner to open it.")
        self.key = ("opensearch", meta["fingerprint"], whole_words)

    def _search(self, queries: list[str], k: int) -> list[list[Hit]]:
        field, size = ("words", k) if self._whole_words else ("trigrams", max(k, TRIGRAM_CANDIDATES))
        matches = ({"match": {field: normalize(query)[:MAX_CLAUSES]}} for query in queries)
        requests = [
            line
            for match in matches
            for line in ({}, {"query": match, "size": size, "track_total_hits": False})
        ]
        with _explaining(self._url):
            responses = self._client.msearch(body=requests, index=self._alias)["responses"]
        return [self._hits(query, response, k) for query, response in zip(queries, responses, strict=True)]

    def _hits(self, query: str, response: dict[str, Any], k: int) -> list[Hit]:
        shards = response.get("_shards", {})
        if "error" in response or response["timed_out"] or shards["successful"] < shards["total"]:
            raise GritnerError(f"{self._url}: a search failed: {str(response.get('error') or shards)[:300]}")
        found = [(Sentence(**hit["_source"]["sentence"]), hit["_score"]) for hit in response["hits"]["hits"]]
        return [Hit.of(*one) for one in found] if self._whole_words else rank_by_likeness(query, found, k)
