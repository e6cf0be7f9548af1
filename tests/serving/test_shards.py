import json
from types import SimpleNamespace

import pytest

from gritner.errors import GritnerError
from gritner.serving.cluster import ShardActor
from gritner.serving.shards import Shards


def tag(waiting):
    actor = ShardActor(lambda: SimpleNamespace(pipe=iter), "text")
    rows = [{"name": source.name, "source": str(source), "target": str(target)} for source, target in waiting]
    return [problem for row in rows if (problem := actor(row)["problem"])]


def test_a_bad_record_costs_only_itself_and_every_run_says_so(write, tmp_path):
    write("in/a.jsonl", '{"text": "one"}\n{\n{"text": "three"}\n')
    for _ in range(2):
        with pytest.raises(GritnerError, match=r"1 of the records.*a\.jsonl, line 2"):
            Shards(tmp_path / "in", tmp_path / "out").finish("job", tag)
    lines = (tmp_path / "out" / "a.jsonl").read_text().splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["one", "three"]
    assert not (tmp_path / "out" / "_SUCCESS").exists()
