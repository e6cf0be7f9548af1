import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from pyarrow import parquet

import gritner
from gritner.formats.arrow import found_columns
from gritner.serving.cluster import connected


@pytest.fixture(scope="module")
def ray():
    with connected(None):
        import ray

        yield ray


def test_a_killed_actor_changes_nothing(ray, run, write, invent, tiny_model, tmp_path, wait_until):
    for seed in range(8):
        write(
            f"in/{seed}.jsonl",
            "".join(json.dumps({"text": line}) + "\n" for line in invent(300, seed).text.splitlines()),
        )
    table = pa.table({"year": [1901, 1902], "text": ["Hugo left Paris", None]})
    parquet.write_table(table, tmp_path / "in" / "table.parquet")

    def living_actor():
        actors = ray._private.state.actors().values()
        return next(
            (
                one["Pid"]
                for one in actors
                if "ShardActor" in one["ActorClassName"] and one["State"] == "ALIVE"
            ),
            None,
        )

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(gritner.tag_shards, tmp_path / "in", tmp_path / "out", model=tiny_model, workers=2)
        wait_until(lambda: job.done() or any(tmp_path.glob("out/*.jsonl")))
        assert not job.done(), job.result()
        os.kill(wait_until(living_actor), signal.SIGKILL)
        job.result()
    for seed in range(8):
        gritner.tag(tmp_path / "in" / f"{seed}.jsonl", tmp_path / "one.jsonl", model=tiny_model)
        assert (tmp_path / "out" / f"{seed}.jsonl").read_text() == (tmp_path / "one.jsonl").read_text()
    rows = parquet.read_table(tmp_path / "out" / "table.parquet").to_pylist()
    assert [rows[0]["entities"]] == as_cells([gritner.load(tiny_model)("Hugo left Paris")])
    assert rows[1] == {"year": 1902, "text": None, "entities": [], "repairs": []}

    command = ["tag-shards", tmp_path / "in", "-o", tmp_path / "out", "--model", tiny_model]
    written = (tmp_path / "out" / "0.jsonl").stat().st_mtime_ns
    assert run(*command).status == 0
    assert (tmp_path / "out" / "0.jsonl").stat().st_mtime_ns == written
    assert "other inputs or options" in run(*command, "--min-confidence", 0.5).err
    assert (tmp_path / "out" / "_SUCCESS").exists()


def as_cells(documents):
    return found_columns(list(documents))["entities"].to_pylist()


def test_a_bad_shard_is_named_and_the_rest_are_written(ray, run, write, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("in/good.jsonl", '{"text": "Hugo"}\n')
    write("in/bad.parquet", "This is no table.")
    outcome = run("tag-shards", "in", "-o", "out", "--model", tiny_model, "--workers", 1)
    assert (outcome.status, "bad.parquet" in outcome.err) == (2, True)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["_JOB", "good.jsonl"]
    assert json.loads((tmp_path / "out" / "good.jsonl").read_text())["id"] == "in/good.jsonl#1"


def test_a_dataset_gains_its_entities(ray, invent, tiny_model):
    texts = invent(20).text.splitlines()
    dataset = ray.data.from_items([{"body": text} for text in texts])
    rows = gritner.tag_dataset(dataset, column="body", model=tiny_model, workers=1).take_all()
    expected = dict(zip(texts, as_cells(gritner.load(tiny_model).pipe(texts)), strict=True))
    assert {row["body"]: row["entities"] for row in rows} == expected
