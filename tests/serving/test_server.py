import asyncio
import io
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect, sync_playwright

import gritner
from gritner.formats.jsonl import to_record
from gritner.serving.server import make_app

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


def test_waiting_requests_share_a_batch_up_to_a_bound():
    class Held:
        def __init__(self):
            self.batches, self.started, self.released = [], threading.Event(), threading.Event()

        def pipe(self, documents):
            self.batches.append([one.text for one in documents])
            self.started.set()
            self.released.wait()
            if "bad" in self.batches[-1]:
                raise gritner.GritnerError("bad")
            return documents

    async def scenario(tagger):
        app = make_app(tagger, "en", 1000, 1000, max_requests=4)
        session = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        async with app.router.lifespan_context(app), session:

            def ask(text):
                return asyncio.create_task(session.post("/tag", json={"texts": [text]}))

            asked = [ask("first")]
            await asyncio.to_thread(tagger.started.wait)
            asked += map(ask, ["a", "bad", "b"])
            refused = await ask("one too many")
            await asyncio.sleep(0.1)
            tagger.released.set()
            return [one.status_code for one in [*await asyncio.gather(*asked), refused, await ask("later")]]

    assert asyncio.run(scenario(tagger := Held())) == [200, 200, 422, 200, 429, 200]
    assert tagger.batches[1] == ["a", "bad", "b"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_in_a_browser(client, scan, tesseract):
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(str(client.base_url))
        tab.fill("#text", TEXT)
        tab.click("button")
        expect(tab.locator("mark")).to_have_text(["Angela Merkel", "Barack Obsma", "Berlim"], timeout=60_000)
        assert tab.text_content("#result") == TEXT
        assert tab.locator("mark.repaired").last.get_attribute("data-hint") == "Berlin"

        dropped = tab.evaluate_handle(
            "bytes => { const drag = new DataTransfer();"
            "drag.items.add(new File([new Uint8Array(bytes)], 'a.png')); return drag; }",
            list(scan),
        )
        tab.dispatch_event("body", "drop", {"dataTransfer": dropped})
        expect(tab.locator("mark")).to_have_text(["Margaret Wilson", "Bristol"], timeout=60_000)
        tab.fill("#text", "a" * 6000)
        tab.click("button")
        expect(tab.get_by_role("alert")).to_contain_text("5,000 bytes")
        assert all(url.startswith(str(client.base_url)) for url in requests)
