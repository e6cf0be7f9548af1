import os
import signal
from pathlib import Path

import pytest

import gritner
from gritner.serving import pieces, workers

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def inputs(write, invent, tmp_path):
    """Short and long documents, plain, tokenised and on a page."""
    write("in/a.txt", invent(900, 1).text.replace("council", "counicl"))
    gritner.write(invent(900, 2), tmp_path / "in" / "b.conll")
    write("in/c.txt", "")
    write("in/d.xml", (FIXTURES / "alto.xml").read_bytes())
    return tmp_path / "in"


@pytest.mark.parametrize(("count", "scope"), [(2, "document"), (1, "sentence")])
def test_workers_give_the_same_output(inputs, tiny_model, tmp_path, count, scope):
    assert len((inputs / "a.txt").read_text()) > pieces.WHOLE_CHARACTERS
    gritner.tag(inputs, tmp_path / "one.jsonl", model=tiny_model, scope=scope)
    gritner.tag(inputs, tmp_path / "many.jsonl", model=tiny_model, scope=scope, workers=count)
    assert (tmp_path / "many.jsonl").read_text() == (tmp_path / "one.jsonl").read_text()


def test_a_rerun_after_a_kill_loses_and_doubles_nothing(
    start, wait_until, write, invent, tiny_model, tmp_path, monkeypatch
):
    source = write("a.txt", "\n".join(invent(100, seed).text.replace("\n", " ") for seed in range(120)))
    output, journal = write("out/out.csv", "earlier"), tmp_path / "out" / ".out.csv.journal"
    process = start("tag", source, "--lines", "-o", output, "--model", tiny_model, "--workers", 2)
    wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") >= 3, process)
    process.kill()
    process.communicate()  # This returns only once the workers have gone too.
    assert output.read_text() == "earlier"
    journal.write_bytes(journal.read_bytes()[:-5])

    tagged, findings_of = [], workers.findings_of
    monkeypatch.setattr(workers, "findings_of", lambda one: tagged.append(one) or findings_of(one))
    gritner.tag(source, output, lines=True, model=tiny_model, workers=1)
    gritner.tag(source, tmp_path / "whole.csv", lines=True, model=tiny_model)
    assert 0 < len(tagged) < 120
    assert output.read_text() == (tmp_path / "whole.csv").read_text()
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("change", ["text", "options"])
def test_results_for_other_text_or_options_are_not_reused(write, invent, tiny_model, tmp_path, change):
    good = "".join(f'{{"text": "{line}"}}\n' for line in invent(900).text.splitlines())
    source = write("a.jsonl", good + "broken")
    with pytest.raises(gritner.GritnerError, match="line 901"):
        gritner.tag(source, tmp_path / "out.jsonl", model=tiny_model, workers=1)
    assert (tmp_path / ".out.jsonl.journal").stat().st_size
    source.write_text(good.replace("Hugo", "them") if change == "text" else good)
    options = {"model": tiny_model, "min_confidence": 0 if change == "text" else 0.99}
    gritner.tag(source, tmp_path / "out.jsonl", workers=1, **options)
    gritner.tag(source, tmp_path / "fresh.jsonl", **options)
    assert (tmp_path / "out.jsonl").read_text() == (tmp_path / "fresh.jsonl").read_text()


def test_a_workers_mistake_reaches_the_user(run, write, tiny_kb):
    outcome = run("tag", write("a.txt", "Hugo"), "--workers", 2, "--kb", tiny_kb, "--no-repair")
    assert outcome.status == 2
    assert outcome.err == "gritner: A knowledge base serves repair, so --kb cannot go with --no-repair.\n"


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="this finds the workers through /proc")
def test_a_killed_worker_gets_a_message(start, wait_until, inputs, tiny_model, tmp_path):
    process = start("tag", inputs, "-o", tmp_path / "out.jsonl", "--model", tiny_model, "--workers", 2)

    def worker():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return next(
            (pid for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()), None
        )

    os.kill(int(wait_until(worker, process)), signal.SIGKILL)
    assert "A worker was killed" in process.communicate()[1]
    assert not (tmp_path / "out.jsonl").exists()
