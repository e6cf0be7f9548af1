import asyncio
import io
import json
import re
import signal
import socket
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

import gritner
from gritner.document import Page
from gritner.formats.jsonl import to_record
from gritner.serving import batching
from gritner.serving.server import Limits, make_app
from gritner.settings import DEFAULT_MODEL

TEXT = "🎉 Angela Merkel met Barack Obsma in Berlim. <img src=x>"


@pytest.fixture(scope="module")
def client():
    command = [sys.executable, "-m", "gritner", "serve", "--port", "0", "--max-bytes", "5000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as session:
                yield session
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (0, "")


@pytest.fixture(scope="module")
def scan():
    image, content = Image.new("L", (900, 200), 255), io.BytesIO()
    ImageDraw.Draw(image).text((50, 70), "Margaret Wilson went to Bristol.", font=ImageFont.load_default(40))
    image.save(content, "PNG")
    return content.getvalue()


def test_concurrent_requests_each_get_their_own_records(client, tagger, prose):
    def ask(text):
        return client.post("/tag", json={"texts": [text, ""]}).json()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, lines := [TEXT, *prose.splitlines()]))
    for line, answer in zip(lines, answers, strict=True):
        assert answer == [to_record(tagger(line)) | {"id": 0}, {"id": 1, "text": "", "entities": []}]


def test_it_is_on_loopback_and_describes_itself(client):
    assert client.base_url.host == "127.0.0.1"
    assert client.get("/health").json() == {"status": "ok"}
    assert {"/tag", "/scan"} <= client.get("/openapi.json").json()["paths"].keys()
    assert client.get("/health", headers={"Host": "elsewhere.example"}).status_code == 400


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_request_gets_413(client, is_chunked):
    body = b'{"texts": ["' + b"a" * 6000 + b'"]}'
    answer = client.post(
        "/tag", content=iter([body]) if is_chunked else body, headers={"Content-Type": "application/json"}
    )
    assert (answer.status_code, "5,000 bytes" in answer.json()["detail"]) == (413, True)


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b'{"texts": "a"}', b'{"texts": [1]}', b"\xff", b"[" * 4000]
)
def test_a_malformed_request_is_refused(client, body):
    assert client.post("/tag", content=body, headers={"Content-Type": "application/json"}).status_code in (
        400,
        422,
    )


def test_an_unknown_option_is_refused(client):
    for answer in (
        client.post("/tag", json={"texts": ["Paris"], "keep": "words.txt"}),
        client.post("/tag?keep=words.txt", json={"texts": ["Paris"]}),
        client.post("/scan?keep=words.txt", content=b""),
    ):
        assert (answer.status_code, "'keep' is unknown" in answer.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    "options", [{"language": "../de"}, {"min_confidence": 2}, {"scope": "page"}, {"repair": "no"}]
)
def test_an_option_with_a_wrong_value_is_refused_by_name(client, options):
    answer = client.post("/tag", json={"texts": ["Paris"], **options})
    assert (answer.status_code, next(iter(options)) in answer.json()["detail"].replace("-", "_")) == (
        422,
        True,
    )


def test_each_request_has_its_own_options_and_identifiers(client, tagger, plain_tagger):
    text = f"{TEXT} It was on 3 May 1901."

    def ask(options):
        return client.post("/tag", json={"texts": [{"id": "a-7", "text": text}], **options}).json()[0]

    with ThreadPoolExecutor(4) as pool:
        usual, plain, dated, sure = pool.map(
            ask, [{}, {"repair": False}, {"dates": True}, {"min_confidence": 1}]
        )
    assert usual == to_record(tagger(text)) | {"id": "a-7"}
    assert plain == to_record(plain_tagger(text)) | {"id": "a-7"} != usual
    assert dated["entities"][-1]["normalized"] == "1901-05-03"
    assert len(sure["entities"]) < len(usual["entities"])


def test_it_names_its_model_and_counts_its_work_without_a_callers_text(client):
    def figures():
        families = text_string_to_metric_families(client.get("/metrics").text)
        return Counter(
            {(one.name, *one.labels.values()): one.value for own in families for one in own.samples}
        )

    before = figures()
    answer = client.post("/tag", json={"texts": ["We saw London.", ""]})
    client.post("/tag", json={"texts": 1}), client.get("/secret")
    added = figures() - before
    assert answer.headers["Gritner-Model"] == client.get("/model").json()["model"] == DEFAULT_MODEL
    assert [added["gritner_requests_total", "/tag", status] for status in ("200", "422")] == [1, 1]
    assert (added["gritner_texts_total",], added["gritner_entities_total", "LOC"]) == (2, 1)
    assert "secret" not in client.get("/metrics").text


def test_no_page_loads_scripts_from_elsewhere(client):
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def half_sent(port, content=b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"):
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.sendall(content)
    return connection


def test_half_sent_requests_block_nobody(client):
    with ExitStack() as stack:
        for _ in range(70):
            stack.enter_context(half_sent(client.base_url.port))
        assert client.get("/health").json() == {"status": "ok"}
        assert client.post("/tag", json={"texts": ["Paris"]}).status_code == 200


ECHO = """
import logging, sys, types
from gritner.serving import listening, server
logging.basicConfig(level=logging.INFO)
listening.STALL_SECONDS = float(sys.argv[1])
taggers = types.SimpleNamespace(usual=types.SimpleNamespace(pipe=list))
listening.run(lambda: server.make_app(taggers, "echo", "en", server.Limits(10**8, 1, 4)), "127.0.0.1", 0)
"""


@pytest.fixture
def echo(request):
    """A server that finds nothing, and its port. The parameter is how long a client may stall."""
    command = [sys.executable, "-c", ECHO, str(request.param)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, int(server.stderr.readline().rpartition(":")[2])
        finally:
            server.kill()


@pytest.mark.parametrize("echo", [1000], indirect=True)
def test_a_half_sent_request_does_not_prevent_shutdown(echo):
    server, port = echo
    with half_sent(port), half_sent(port, b"POST /ta"):
        httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, timeout=60)
        server.terminate()
        assert (server.wait(60), server.stderr.read()) == (-signal.SIGTERM, "")


@pytest.mark.parametrize("echo", [0.5], indirect=True)
def test_a_client_that_stalls_is_dropped(echo):
    server, port = echo
    with half_sent(port) as in_body, half_sent(port, b"POST /ta") as in_head, half_sent(port, b"") as silent:
        assert [one.recv(1) for one in (in_body, in_head, silent)] == [b""] * 3
    body = json.dumps({"texts": [" " * 20_000] * 1000}).encode()  # Its answer overfills the socket's buffers.
    head = b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with half_sent(port, b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body)) as not_reading:
        assert not_reading.recv(12) == b"HTTP/1.1 200"
        server.terminate()
        assert server.wait(60) == -signal.SIGTERM


def test_half_an_emoji_is_no_error(client):
    answer = client.post(
        "/tag", content=b'{"texts": ["Paris \\ud83c"]}', headers={"Content-Type": "application/json"}
    )
    assert answer.json()[0]["text"] == "Paris \ufffd"


def test_a_scan_has_boxes_and_names_no_file(client, scan, tesseract):
    answer = client.post("/scan", content=scan)
    assert [(one["text"], len(one["boxes"])) for one in answer.json()[0]["entities"]] == [
        ("Margaret Wilson", 2),
        ("Bristol", 1),
    ]
    refusal = client.post("/scan", content=scan[:200] + b"?")
    assert refusal.status_code == 422
    assert "/tmp" not in answer.text + refusal.text + client.post("/scan", content=b"words").text


def test_a_scan_of_too_many_pages_gets_413(client):
    page, content = Image.new("1", (8, 8)), io.BytesIO()
    page.save(content, "TIFF", save_all=True, append_images=[page] * 50)
    assert client.post("/scan", content=content.getvalue()).status_code == 413


class Held:
    """A tagger that stops at any text that starts with "hold", until it is released."""

    def __init__(self):
        self.batches, self.started, self.released = [], threading.Event(), threading.Event()

    def pipe(self, documents):
        self.batches.append(texts := [one.text for one in documents])
        if texts[0].startswith("hold"):
            self.started.set()
            self.released.wait(60)
        if "bad" in texts:
            raise gritner.GritnerError("bad")
        return documents


@asynccontextmanager
async def serving(tagger):
    app = make_app(SimpleNamespace(usual=tagger), "held", "en", Limits(10**6, 10**6, max_requests=4))
    session = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
    async with app.router.lifespan_context(app), session:
        yield app, session, lambda *texts: asyncio.create_task(session.post("/tag", json={"texts": texts}))


def test_waiting_requests_share_a_batch_up_to_a_bound():
    async def scenario(tagger):
        async with serving(tagger) as (_, session, ask):
            asked = [ask("hold")]
            await asyncio.to_thread(tagger.started.wait)
            asked += map(ask, ["a", "bad", "b"])
            refused = await ask("one too many")
            assert (await session.get("/health")).json() == {"status": "busy"}
            await asyncio.sleep(0.1)
            tagger.released.set()
            return [one.status_code for one in [*await asyncio.gather(*asked), refused, await ask("later")]]

    assert asyncio.run(scenario(tagger := Held())) == [200, 200, 422, 200, 429, 200]
    assert tagger.batches[1] == ["a", "bad", "b"]


def test_a_small_request_does_not_wait_for_large_ones():
    async def scenario(tagger):
        async with serving(tagger) as (_, _, ask):
            large = [ask("hold " * 1000) for _ in range(3)]
            await asyncio.to_thread(tagger.started.wait)
            assert (await ask("small")).status_code == 200
            assert not any(one.done() for one in large)
            tagger.released.set()
            await asyncio.gather(*large)

    asyncio.run(scenario(Held()))


def test_a_large_request_gets_the_same_records(tagger, prose, monkeypatch):
    monkeypatch.setattr(batching, "SMALL_CHARACTERS", 0)
    monkeypatch.setattr(batching, "TURN_CHARACTERS", 200)
    texts = [TEXT, "", *prose.splitlines()[:6]]

    async def scenario():
        async with serving(tagger) as (_, _, ask):
            return [one.json() for one in await asyncio.gather(ask(*texts), ask(*texts))]

    expected = [to_record(one) | {"id": place} for place, one in enumerate(tagger.pipe(texts))]
    assert asyncio.run(scenario()) == [expected, expected]


@pytest.mark.parametrize("texts", [["abandoned"], ["hold " * 2000, "abandoned"]], ids=["small", "large"])
def test_an_abandoned_request_is_not_tagged(texts):
    async def scenario(tagger):
        async with serving(tagger) as (app, _, ask):
            first = ask("hold")
            await asyncio.to_thread(tagger.started.wait)
            messages = asyncio.Queue()
            messages.put_nowait({"type": "http.request", "body": json.dumps({"texts": texts}).encode()})
            scope = {"type": "http", "method": "POST", "path": "/tag", "query_string": b""}
            scope["headers"] = [(b"content-type", b"application/json")]
            leaving = asyncio.create_task(app(scope, messages.get, None))
            await asyncio.sleep(0.1)
            messages.put_nowait({"type": "http.disconnect"})
            await leaving
            await asyncio.sleep(0.01)
            tagger.released.set()
            await asyncio.gather(first, ask("later"), ask("later " * 1000))

    asyncio.run(scenario(tagger := Held()))
    assert not any("abandoned" in batch for batch in tagger.batches)


def test_a_posted_scan_leaves_nothing_in_the_cache(scan, tesseract, tmp_path, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE", str(tmp_path))

    async def scenario():
        async with serving(Held()) as (_, session, _):
            return await session.post("/scan", content=scan)

    assert "Bristol" in asyncio.run(scenario()).text
    assert not any(tmp_path.iterdir())


def test_the_page_in_a_browser(client, scan, tesseract, tab):
    tab.goto(str(client.base_url))
    tab.fill("#text", TEXT)
    tab.click("text=Find names")
    expect(tab.locator("mark")).to_have_text(["Angela Merkel", "Barack Obsma", "Berlim"], timeout=60_000)
    assert tab.text_content(".text") == TEXT
    assert tab.locator("mark.repaired").first.get_attribute("title").startswith("Read as Barack Obama")

    files = {"a.png": list(scan), "b.bin": [0, 1, 2], "c.txt": list(b"We met in Paris.")}
    dropped = tab.evaluate_handle(
        "files => { const drag = new DataTransfer(); for (const name in files)"
        "drag.items.add(new File([new Uint8Array(files[name])], name)); return drag; }",
        files,
    )
    tab.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(tab.locator("#rows .title")).to_have_text(["Margaret Wilson", "Bristol", "Paris"], timeout=60_000)
    expect(tab.get_by_role("alert")).to_contain_text("b.bin: this is binary data")
    expect(tab.locator("#boxes i:visible")).to_have_count(2)
    expect(tab.locator("#picture")).to_have_js_property("naturalWidth", 900)

    tab.fill("#text", "a" * 6000)
    tab.click("text=Find names")
    expect(tab.get_by_role("alert")).to_contain_text("5,000 characters")
    expect(tab.locator("mark:visible")).to_have_count(0)
    tab.context.set_offline(True)
    tab.click("text=Find names")
    expect(tab.get_by_role("alert")).to_contain_text("Start gritner serve again")
    assert all(url.startswith((str(client.base_url), "data:")) for url in tab.requested)


def test_a_posted_record_cannot_fetch_a_picture(client):
    document = gritner.Document("Paris", pages=[Page(1, 0, 900, 200, "docs/speed.png")])
    [sheet] = client.post("/view?name=a.jsonl", json=to_record(document)).json()
    assert (sheet["text"], sheet["picture"]) == ("Paris", None)
