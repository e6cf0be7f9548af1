"""Kills, full disks, and two runs at once."""

import os
import random
import resource
import time

import pytest

import gritner
from gritner.storage import replacing


def contents(folder):
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".partial" not in str(path)
    }


@pytest.fixture(params=["tag", "index"])
def job(request, write, invent, tiny_model, tmp_path):
    """A command, with the output of an earlier run in place."""
    output, text = tmp_path / "out" / "result.jsonl", write("a.txt", "Hugo left Paris.")
    command = [
        request.param,
        text,
        "-o",
        output,
        *(["--model", tiny_model] if request.param == "tag" else []),
    ]
    gritner.tag(text, output, model=tiny_model) if request.param == "tag" else gritner.index(text, output)
    text.write_text(invent(3000).text)
    return command, output


def test_a_kill_leaves_the_earlier_output_and_the_next_run_tidies_up(job, start, wait_until, run):
    (command, output), rng = job, random.Random(0)
    before = contents(output.parent)
    for _ in range(int(os.environ.get("KILLS", 1))):
        left = set(output.parent.glob(".*.partial"))
        process = start(*command)
        wait_until(
            lambda left=left: {one.parent for one in output.parent.glob(".*.partial/*.lock")} - left, process
        )
        time.sleep(rng.uniform(0, 0.2))
        process.kill()
        process.wait()
        assert contents(output.parent) == before
    assert run(*command).status == 0
    assert list(output.parent.iterdir()) == [output]


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))


def test_a_failing_disk_leaves_the_earlier_output(job, start):
    command, output = job
    before = contents(output.parent)
    process = start(*command, preexec_fn=small_disk)
    assert "Traceback" not in process.stderr.read()
    assert (process.wait(), contents(output.parent)) == (2, before)
    assert list(output.parent.iterdir()) == [output]


def test_training_on_a_failing_disk_can_go_on(start, run, invent, tiny_encoder, tmp_path):
    gritner.write(invent(100), data := tmp_path / "a.conll")
    command = [
        "train",
        data,
        "-o",
        tmp_path / "model",
        "--encoder",
        tiny_encoder,
        "--no-repair",
        "--freeze",
        0,
    ]
    process = start(*command, preexec_fn=small_disk)
    assert "Traceback" not in process.stderr.read()
    assert process.wait() == 2
    with pytest.raises(gritner.GritnerError, match="before its first checkpoint"):
        gritner.load(tmp_path / "model")
    assert run(*command).status == 0


def test_a_folder_that_was_killed_between_its_two_renames_comes_back(write, tmp_path):
    write(".kb.0123abcd.partial/kb.earlier/part", "earlier")
    write(".kb.0123abcd.partial/kb.lock", "")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "kb", tidy=True):
        raise KeyboardInterrupt
    assert (tmp_path / "kb" / "part").read_text() == "earlier"


def test_a_live_runs_draft_is_left_alone(tmp_path):
    with replacing(tmp_path / "a", tidy=True) as first:
        first.write_text("first")
        with replacing(tmp_path / "a", tidy=True) as second:
            second.write_text("second")
    assert (tmp_path / "a").read_text() == "first"


def test_two_first_runs_share_the_cache(start, write, tiny_model, tmp_path):
    text, fresh = write("a.txt", "Hugo left Paris."), os.environ | {"GRITNER_CACHE": str(tmp_path / "cache")}
    outputs = [tmp_path / "one.jsonl", tmp_path / "two.jsonl"]
    processes = [start("tag", text, "-o", output, "--model", tiny_model, env=fresh) for output in outputs]
    assert "".join(process.stderr.read() for process in processes).count("This happens once") == 1
    assert outputs[0].read_text() == outputs[1].read_text()
