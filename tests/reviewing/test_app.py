import json
import pickle
import re
import signal
from contextlib import closing
from dataclasses import replace

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect
from starlette.testclient import TestClient

import gritner
from gritner.decisions import Decisions
from gritner.document import Box, Candidate, Page, PageWord, Repair
from gritner.formats.options import ReadOptions
from gritner.reviewing import session
from gritner.reviewing.collection import Sources, collection_of
from gritner.reviewing.server import make_app
from gritner.settings import TagSettings

TEXT = (
    "🎉 [Ann Lee|PER|ann] left [Bath|LOC|bath] for New [York|LOC|york]. [Ditto|LOC|ditto], said "
    "[Lee|PER|ann] in Cork, [Ditto|LOC|ditto].\n[Bcth|LOC|bcth] is far from [Wells|PER|wells] and "
    "[Zürjch|LOC|z].\n" + "Nothing here.\n" * 80 + "[<img src=x onerror=alert(1)>|MISC|m]"
)


@pytest.fixture
def scanned(marked, tmp_path):
    """Each word has a line of the scan to itself."""
    Image.new("L", (300, 4000), 255).save(tmp_path / "p.png")
    document = marked(TEXT)
    document.pages = [Page(1, 0, 300, 4000, str(tmp_path / "p.png"))]
    words = enumerate(re.finditer(r"\S+", document.text))
    document.words = [PageWord(*one.span(), (Box(1, 20, 20 * at, 90, 20 * at + 15),)) for at, one in words]
    gritner.write(document, tmp_path / "found.jsonl")
    return document


@pytest.fixture
def launch(start, scanned, tmp_path):
    def launched():
        process = start("review", "found.jsonl", "--decisions", "d.db", "--no-browser", cwd=tmp_path)
        return process, next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))

    return launched


def test_every_action_by_keyboard_and_then_a_kill(launch, tab, scanned, tmp_path):
    process, address = launch()
    tab.goto(address)

    def on(name, *keys):
        tab.keyboard.press("/")
        tab.keyboard.type(f"{name}\n")
        expect(tab.locator("#name")).to_contain_text(name)
        for key, answer in (one.partition(" ")[::2] for one in keys):
            before = tab.text_content("#status")
            tab.keyboard.press(key)
            for line in answer.splitlines():
                expect(tab.locator("#answer")).to_be_focused()
                tab.keyboard.type(f"{line}\n")
            if key not in "j23":
                expect(tab.locator("#status")).not_to_have_text(before)

    expect(tab.locator(".text")).to_have_text(scanned.text)
    on("<img")
    for focused in ("mark.focused", "i.focused"):
        expect(tab.locator(focused).first).to_be_in_viewport()
    on("Ditto", "Shift+R")
    on("Wells", "t l")
    on("York", "e new y")
    on("Zürjch", "s Zürich")
    on("Bcth", "m bath")
    on("Bath", "i Q22889", "3", "r", "u", "Shift+U", "Control+z")
    on("Lee", "a", "p", "n cork\nloc")

    other_tab = tab.context.new_page()
    other_tab.goto(address)
    other_tab.click("#rows button:has-text('<img')")
    other_tab.keyboard.press("r")
    expect(other_tab.locator("#status")).to_contain_text("Saved")
    process.kill()
    tab.keyboard.press("a")
    expect(tab.get_by_role("alert")).to_contain_text("has stopped")

    [document] = Decisions.read(tmp_path / "d.db").applied([scanned])
    assert [(one.normalized or one.text, one.label, one.ref) for one in document.entities] == [
        ("Ann Lee", "PER", None),
        ("Bath", "LOC", "Q22889"),
        ("New York", "LOC", None),
        ("Lee", "PER", None),
        ("Cork", "LOC", None),
        ("Bcth", "LOC", "Q22889"),
        ("Wells", "LOC", None),
        ("Zürich", "LOC", None),
    ]
    assert len({one.group for one in document.entities}) == 7
    assert all(url.startswith(address) for url in tab.requested)


def test_words_that_are_selected_become_a_name(launch, tab, scanned, tmp_path):
    process, address = launch()
    tab.goto(address)
    tab.wait_for_selector("mark.focused")
    tab.evaluate("getSelection().collapse(document.getElementById('sheets')); window.find(' Cork')")
    tab.click("button[name=add]")
    tab.click("#choices button:has-text('ORG')")
    expect(tab.locator("mark.focused")).to_have_text("Cork")
    assert httpx.get(address, headers={"Host": "elsewhere.example"}, trust_env=False).status_code == 400
    process.send_signal(signal.SIGINT)
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_only_its_own_page_can_read_or_write(desk, scanned):
    app = desk(scanned)
    with closing(TestClient(make_app(app.session, "secret", "d.db"))) as client:
        reject = {"action": "reject", "mention": app.id("Bath")}
        refused = [
            client.get("/"),
            client.get("/guess/picture/0/0"),
            client.post("/act", json=reject),
            client.post("/secret/act", json=reject, headers={"Origin": "http://elsewhere.example"}),
            client.post("/secret/screen", json={}, headers={"Origin": "null"}),
            client.post("/secret/act", content=b" " * 20_000),
            *(client.post("/secret/act", content=body) for body in (b"", b"[]", b"{}", b'{"action": 1}')),
            client.post("/secret/act", json={"action": "add", "label": "X", "start": 5, "end": 10**6}),
            client.post("/secret/act", json=reject | {"mention": "9-9-9"}),
            client.get("/secret/picture/0/7"),
        ]
        assert [one.status_code for one in refused] == [404] * 3 + [403] * 2 + [413] + [400] * 4 + [
            422
        ] * 2 + [404]
        assert not any("secret" in one.text for one in refused)
        assert app.screen()["checked"] == 0
        headers = client.get("/secret/picture/0/0").headers
        assert (headers["content-type"], headers["cross-origin-resource-policy"]) == (
            "image/jpeg",
            "same-origin",
        )


def test_a_slow_collection_opens_again_from_the_cache(desk, scanned, write, tmp_path, monkeypatch):
    desk(scanned, saved=tmp_path / "quick")
    monkeypatch.setattr(session, "WORTH_SAVING", 0)
    scanned.repairs = [Repair(2, 5, "Anne")]
    scanned.entities[0] = replace(scanned.entities[0], candidates=(Candidate("Q1", 0.4),))
    suspect = {"sentence": 0, "start": 0, "end": 1, "text": "🎉", "kind": "missed", "score": 0.9}
    queue = write(
        "q.jsonl", json.dumps(suspect | {"suggested_spans": [{"start": 0, "end": 1, "label": "X"}]})
    )
    first = desk(scanned, saved=tmp_path / "slow", queues=(str(queue),))
    first.do("reject", "Bath")
    assert desk(saved=tmp_path / "slow").screen() == first.screen()
    assert not (tmp_path / "quick").exists()


def test_a_file_in_the_cache_cannot_run_code(desk, write, tmp_path):
    class Touching:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with pytest.raises(gritner.GritnerError, match="damaged"):
        desk(saved=write("saved", pickle.dumps(Touching()) + bytes(8)))
    assert not (tmp_path / "touched").exists()


def test_bad_input_is_named_before_anything_is_made(run, tmp_path):
    outcome = run("review", tmp_path / "none.jsonl", "--decisions", tmp_path / "d.db")
    assert (outcome.status, "no such file" in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(("tag", "names"), [(None, ["Paris"]), (False, [])])
def test_text_without_names_is_tagged_and_a_bad_file_is_named(
    write, desk, tmp_path, plain_tagger, tag, names
):
    files = [str(write("a.txt", "We met in Paris.")), str(write("b.pdf", "%PDF-1.4 and no more"))]
    sources = Sources(files, [], [], None, tag, TagSettings(), ReadOptions())
    screen = desk(**vars(collection_of(sources, tmp_path / "d.db", lambda _: plain_tagger))).screen()
    assert [row["title"] for row in screen["rows"]] == names
    assert "b.pdf" in screen["problem"]
