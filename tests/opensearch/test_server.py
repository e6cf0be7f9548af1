"""Against a real server, which these tests start on loopback. `make test-opensearch` installs one."""

import base64
import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import gritner
from gritner import GritnerError
from gritner.retrieval import open_retriever, opensearch

PREFIX = os.environ.get("OPENSEARCH_PREFIX")
pytestmark = pytest.mark.skipif(not PREFIX, reason="run `make test-opensearch`")
NOBODY = 65534
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def call(url, method="GET", body=None):
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"}, method=method)
    try:
        with direct.open(request) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


@pytest.fixture(scope="module")
def server():
    prefix, port = Path(PREFIX).resolve(), free_port()
    with tempfile.TemporaryDirectory() as name:
        home = Path(shutil.copytree(prefix / "libexec/opensearch", Path(name, "home")))
        (home / "plugins").mkdir()
        user = NOBODY if os.geteuid() == 0 else None  # It refuses to run as root.
        for path in [Path(name), home, *home.rglob("*")] if user else ():
            os.chown(path, user, user)
        settings = [
            "discovery.type=single-node",
            "network.host=127.0.0.1",
            f"http.port={port}",
            f"transport.port={free_port()}",
            "cluster.routing.allocation.disk.threshold_enabled=false",
        ]
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_TMPDIR": name,
        }
        command = [home / "bin/opensearch", *(f"-E{setting}" for setting in settings)]
        with (home / "output").open("w") as output:
            process = subprocess.Popen(
                command, env=environment, user=user, stdout=output, stderr=output, cwd=name
            )
        try:
            url = f"http://127.0.0.1:{port}"
            for _ in range(360):
                assert process.poll() is None, (home / "output").read_text()[-3000:]
                with suppress(OSError):
                    if call(f"{url}/_cluster/health?wait_for_status=yellow")[0] == 200:
                        break
                time.sleep(0.5)
            yield url
        finally:
            process.terminate()
            process.wait()


@contextmanager
def proxy(server, intercept, certificate=None):
    """In front of the server. `intercept` may answer a request itself, with a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
            status, content = intercept(self, body) or call(server + self.path, self.command, body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as front:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            front.socket = context.wrap_socket(front.socket, server_side=True)
        threading.Thread(target=front.serve_forever).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{front.server_port}"
        finally:
            front.shutdown()


def texts(url, query="text"):
    return [hit.text for hit in gritner.search(url, query)]


@pytest.mark.parametrize("whole_words", [False, True])
def test_it_finds_what_the_embedded_index_finds(server, prose, write, tmp_path, whole_words):
    source = write("a.jsonl", json.dumps({"title": "Bridge", "text": prose}))
    queries = ['bishpo: AND -"garden*', "museum in Pariss", "engineers from Germnay", "?"]
    found = []
    for kb in (f"{server}/prose", tmp_path / "kb"):
        gritner.index(source, kb)
        found.append(
            [
                [hit.context("para") for hit in hits]
                for hits in gritner.search(kb, queries, k=1, whole_words=whole_words)
            ]
        )
    assert found[0] == found[1]
    assert [len(hits) for hits in found[0]] == [1, 1, 1, 0]


def test_a_query_that_grows_when_normalised_is_still_answered(server, write):
    gritner.index(write("a.txt", "The office."), f"{server}/ligatures")
    query = " ".join(f"o\ufb03ce{number}" for number in range(200))
    assert texts(f"{server}/ligatures", query) == ["The office."]


def test_a_terminated_build_leaves_no_index(server, start, wait_until, write):
    def indexes():
        return json.loads(call(f"{server}/stopped*")[1])

    command = start("index", write("a.txt", "A long text.\n\n" * 500_000), "-o", f"{server}/stopped")
    wait_until(indexes, command)
    command.terminate()
    assert (command.wait(), indexes()) == (-signal.SIGTERM, {})


def test_a_rebuild_replaces_the_index_only_when_whole(server, write):
    url = f"{server}/rebuilt"
    gritner.index(write("a.txt", "The first text."), url)
    key = open_retriever(url).key
    with pytest.raises(GritnerError, match="line 2"):
        gritner.index(write("b.jsonl", '{"text": "Half a text."}\n{oops\n'), url)
    assert texts(url) == ["The first text."]
    gritner.index(write("c.txt", "The second text."), url)
    assert texts(url) == ["The second text."]
    assert open_retriever(url).key != key
    assert len(json.loads(call(f"{server}/rebuilt*")[1])) == 1


def test_someone_elses_index_is_left_alone(server, write):
    call(f"{server}/theirs", "PUT")
    with pytest.raises(GritnerError, match="did not build"):
        gritner.index(write("a.txt", "Some text."), f"{server}/theirs")


@pytest.mark.parametrize("status", [429, 400])
def test_a_busy_item_is_sent_again_and_a_refused_one_is_named(server, write, status):
    failures = [{"errors": True, "items": [{"index": {"_id": "0", "status": status, "error": "no room"}}]}]

    def fail_once(request, _):
        return (200, json.dumps(failures.pop()).encode()) if "_bulk" in request.path and failures else None

    with proxy(server, fail_once) as front:
        if status == 429:
            gritner.index(write("a.txt", "Some text."), f"{front}/retried")
            assert texts(f"{server}/retried") == ["Some text."]
        else:
            with pytest.raises(GritnerError, match="refused sentence 0: no room"):
                gritner.index(write("a.txt", "Some text."), f"{front}/refused")


def test_tls_and_credentials_come_from_the_environment(server, write, tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True
    )
    gritner.index(write("a.txt", "Some text."), f"{server}/guarded")

    def guard(request, _):
        is_known = request.headers["Authorization"] == f"Basic {base64.b64encode(b'ann:secret').decode()}"
        return None if is_known else (401, b"{}")

    with proxy(server, guard, pem) as front:
        with pytest.raises(GritnerError, match="TLS failed"):
            texts(f"{front}/guarded")
        monkeypatch.setenv(opensearch.CA, str(pem))
        with pytest.raises(GritnerError, match="refuses access"):
            texts(f"{front}/guarded")
        monkeypatch.setenv(opensearch.USER, "ann")
        monkeypatch.setenv(opensearch.PASSWORD, "secret")
        assert texts(f"{front}/guarded") == ["Some text."]


def test_failures_are_errors_and_never_empty_results(server, write):
    with pytest.raises(GritnerError, match="no such index"):
        texts(f"{server}/absent")
    gritner.index(write("a.txt", "Some text."), f"{server}/failing")
    partial = {
        "responses": [{"timed_out": False, "_shards": {"total": 2, "successful": 1}, "hits": {"hits": []}}]
    }
    with proxy(
        server, lambda request, _: (200, json.dumps(partial).encode()) if "_msearch" in request.path else None
    ) as front:
        retriever = open_retriever(f"{front}/failing")
        with pytest.raises(GritnerError, match="a search failed"):
            retriever.search(["text"])
    with pytest.raises(GritnerError, match="does not answer"):
        retriever.search(["text"])
